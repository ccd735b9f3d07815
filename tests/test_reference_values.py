"""Real data, and a simulated hard case, against values computed without this project."""

import numpy as np
import pandas as pd
import pytest
import yaml

from choicefit.files import PROJECT
from helpers import read, run, table

EIGHT = yaml.safe_load((PROJECT / "config/config.yaml").read_text())["models"]


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def beside_reference(folder, outside, name):
    reference = pd.read_csv(outside / f"reference/{name}.csv", dtype={"participant": str})
    fits = table(folder, "fits").merge(
        reference, on=["participant", "model"], suffixes=("", "_true")
    )
    assert len(fits) == len(reference)
    assert (fits.status != "failed").all()
    assert (fits.map_log_posterior > fits.map_log_posterior_true - 0.002).all()
    return fits


@pytest.mark.slow
def test_wu2018(here, outside):
    keys = yaml.safe_load((outside / "studies/wu2018.yaml").read_text())
    keys["data"]["path"] = str(outside / "data/wu2018/trials.csv")
    run(here, **keys | {"name": "small"})
    fits = beside_reference(here, outside, "wu2018")
    for column in ("wbic", "neg_log_evidence"):
        error = fits[column] - fits[f"{column}_true"]
        assert rms(error) <= 0.08
        assert error.abs().max(skipna=False) <= 0.4
    assert 0.7 < rms((fits.wbic - fits.wbic_true) / np.hypot(fits.wbic_mcse, fits.wbic_se)) < 1.4

    best = table(here, "model_comparison").sort_values("rank").iloc[0]
    assert (best.model, best.n_participants) == ("m4", 36)
    assert best.wbic_sum == pytest.approx(12_414, abs=1.5)
    medians = table(here, "demonstrator").median_map.tolist()
    assert medians == pytest.approx([0.480, 3.91, 0.859, 2.455, 1], rel=0.02)

    truth = fits[fits.model == "m4"].set_index("participant")
    for name, ours in table(here, "estimates").query("model == 'm4'").groupby("parameter"):
        ours = ours.set_index("participant")
        width = np.log(truth[f"upper_{name}"] / truth[f"lower_{name}"])
        for end, share in {"lower": 0.08, "median": 0.02, "upper": 0.08}.items():
            assert rms(np.log(ours[end] / truth[f"{end}_{name}"]) / width) < share


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(s, marks=pytest.mark.slow) for s in range(2, 6))]
)
def test_two_peaks(here, outside, seed):
    data = {"path": str(outside / "data/two_peaks.csv"), "simulated": True}
    data["confirmed"] = ["q_init"]  # a start far above the rewards is what makes two peaks
    shown = run(here, seed=seed, data=data, task={"arms": 4, "reward_unit": 100}, models=EIGHT)
    fits = beside_reference(here, outside, "two_peaks")
    allowed = np.maximum(0.4, 3 * np.hypot(fits.wbic_mcse, fits.wbic_se))
    assert ((fits.wbic - fits.wbic_true).abs() < allowed).all()
    assert ((fits.neg_log_evidence - fits.neg_log_evidence_true).abs() < 0.4).all()
    assert (fits[["wbic_mcse", "neg_log_evidence_mcse"]] < 1).all(axis=None)
    assert fits.set_index(["participant", "model"]).wbic_far_from_evidence["loyal", "m4"]
    assert "away from minus the log evidence" in shown.stdout


def test_the_real_data_example_reads_the_authors_file(here, outside):
    keys = yaml.safe_load((PROJECT / "config/zorowitz2023.yaml").read_text())
    keys["data"]["path"] = str(outside / "data/zorowitz2023/data.csv")
    people = read(**keys).participants
    source = pd.read_csv(keys["data"]["path"]).dropna(subset="choice")
    assert len(people) == 406
    for who, rows in source.groupby("subject"):
        assert people[who].choice.tolist() == (rows.choice + 1).tolist()
        assert people[who].reward.tolist() == rows.outcome.tolist()


@pytest.mark.slow
def test_two_rates_against_the_published_estimates(here, outside):
    keys = yaml.safe_load((PROJECT / "config/zorowitz2023.yaml").read_text())
    keys["data"]["path"] = str(outside / "data/zorowitz2023/data.csv")
    flat = {
        name: {"dist": "uniform", "lower": 0, "upper": top}
        for name, top in {"alpha": 1, "beta": 20}.items()
    }
    model = {"name": "two_rates", "free": ["alpha", "beta", "alpha_neg"], "priors": flat}
    run(here, **keys | {"name": "small", "models": [model]})
    ours = table(here, "estimates").pivot(index="participant", columns="parameter", values="median")
    theirs = pd.read_csv(outside / "reference/zorowitz2023_published.csv", index_col="participant")
    # The authors' beta may be negative, and for nine people it is. Ours cannot follow it there.
    comparable = theirs.index[theirs.beta_median > 0]
    assert (len(theirs), len(comparable)) == (386, 377)
    for name, column, least in [
        ("beta", "beta", 0.98),
        ("alpha", "eta_p", 0.93),
        ("alpha_neg", "eta_n", 0.93),
    ]:
        medians = ours[name][comparable if name == "beta" else theirs.index]
        correlation = medians.corr(theirs[f"{column}_median"], method="spearman")
        print(name, len(medians), correlation)
        assert medians.notna().all()
        assert correlation >= least
