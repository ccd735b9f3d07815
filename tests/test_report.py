"""The report, as a browser shows it, and the interface for notebooks."""

import json
import re
import shutil

import arviz_stats
import pytest
from matplotlib.text import Text
from selenium import webdriver
from selenium.webdriver.common.by import By

import choicefit
from choicefit.errors import ChoicefitError
from choicefit.kinds.bandit.plan import Plan
from choicefit.kinds.bandit.report.sections import bandit_report
from choicefit.report.document import Chart
from helpers import MEANS, run, simulated_table, table

IDS = ["<script>alert(1)</script>", "$x_1$", "=007", "$\\nosuch{$"]
NAMES = ["<b>$x_1$", "50% & a|b"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Chains too short to pass, so that the diagnostics have something to show."""
    folder = tmp_path_factory.mktemp("report")
    simulated_table(IDS).to_csv(folder / "trials.csv")
    keys = {"models__0__name": NAMES[0], "models__1__name": NAMES[1], "data__simulated": True}
    fitting = {"draws": 120, "retries": 0, "keep_draws": True}
    run(folder, **keys, fitting=fitting, task__payoffs={"means": MEANS, "sd": 0.2})
    return folder


@pytest.fixture
def browser():
    if not (shutil.which("chromium") and (driver := shutil.which("chromedriver"))):
        pytest.skip("needs Debian's chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for argument in (
        "--headless=new",
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--window-size=1280,800",
    ):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


def shown(browser, name):
    script = (
        "return [...arguments[0].rows].map(row => [...row.cells].map(cell => cell.textContent))"
    )
    header, *rows = browser.execute_script(
        script, browser.find_element(By.CSS_SELECTOR, f"[data-name={name}]")
    )
    return dict(zip(header, map(list, zip(*rows, strict=True)), strict=True))


def test_the_page_in_a_browser(folder, browser, tmp_path):
    page = shutil.copy(folder / "results/small/report.html", tmp_path / "mailed.html").as_uri()
    browser.get(page)
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
    urls = {each["request"]["url"] for each in requests if each["documentURL"] == page}
    assert {url for url in urls if not url.startswith("data:")} == {page}
    assert browser.get_log("browser") == []
    assert not browser.find_elements(By.CSS_SELECTOR, "script, b")
    assert (
        browser.execute_script(
            "return [...document.images].filter(each => each.naturalWidth).length"
        )
        == 6
    )
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")

    models, on_page = table(folder, "model_comparison"), shown(browser, "model_comparison")
    assert on_page["model"] == NAMES
    for heading, column in {
        "sum of WBIC": "wbic_sum",
        "behind by": "delta_evidence",
        "SE": "delta_evidence_se",
        "pxp": "pxp",
    }.items():
        assert list(map(float, on_page[heading])) == pytest.approx(
            models[column].tolist(), abs=0.05
        )
    raw = list(map(float, shown(browser, "demonstrator")["data's units"]))
    assert raw == pytest.approx(table(folder, "demonstrator").median_map_raw.tolist(), rel=1e-3)
    assert set(shown(browser, "fits")["participant"]) == set(IDS)
    titles = [each.text for each in browser.find_elements(By.TAG_NAME, "h2")]
    assert (titles[0], *titles[-2:]) == ("The answer", "Diagnostics", "Methods")
    answer = browser.find_element(By.TAG_NAME, "section").text
    for words in (
        f"{models.model[models['rank'].idxmin()]} wins",
        f"{models.delta_evidence.max():.1f} nats",
        "marginal or failed",
    ):
        assert words in answer
    assert "120 draws a chain" in browser.page_source


def test_users_text_is_text_in_figures_latex_and_markdown(folder):
    results = choicefit.load(folder / "results/small")
    report = bandit_report(Plan.read(results.folder / "record.json"), results)
    charts = [block for block in report.blocks if isinstance(block, Chart)]
    texts = [text for chart in charts for text in chart.figure.findobj(Text)]
    assert {*IDS, *NAMES} <= {text.get_text() for text in texts}
    assert not any(text.get_parse_math() for text in texts)
    for chart in charts:
        assert (results.folder / f"figures/{chart.name}.pdf").read_bytes().startswith(b"%PDF")
    latex = (results.folder / "model_comparison.tex").read_text()
    assert r"\textless{}b\textgreater{}\$x\_1\$ &" in latex
    assert r"50\% \& a\textbar{}b &" in latex
    rows = (results.folder / "model_comparison.md").read_text().splitlines()[:4]
    assert len({len(re.findall(r"(?<!\\)\|", row)) for row in rows}) == 1
    assert r"\<b\>\$x\_1\$" in rows[2]


def test_the_interface_for_notebooks(folder):
    results = choicefit.load(folder / "results/small")
    assert set(results["fits"].participant) == set(IDS)
    assert {"model_comparison", "estimates", "trial_values"} <= set(results)
    draws, own = (
        results.draws("=007"),
        results.rows("estimates", participant="=007", model=results.winner),
    )
    assert float(draws.posterior.beta.median()) == pytest.approx(own["median"].iloc[1], rel=0.01)
    assert "alpha" in arviz_stats.summary(draws).index
    with pytest.raises(ChoicefitError, match="no draws match"):
        results.draws("nobody")
    with pytest.raises(ChoicefitError, match="holds no finished study"):
        choicefit.load(folder)
