import pytest
import yaml

from choicefit.errors import StudyError
from choicefit.files import PROJECT
from choicefit.kinds.bandit.study.checked import load_study
from choicefit.reference import reference_page
from helpers import PAPER, study, study_keys

PLAIN = {"name": "a", "free": ["alpha", "beta"]}
NORMAL = {"dist": "normal", "mean": 0, "sd": 1}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"sed": 1}, 'sed: unknown key. Did you mean "seed"'),
        ({"task": {"Arms": 3}}, 'task.Arms: unknown key. Did you mean "arms"'),
        ({"data__columns": {"choise": "x"}}, "data.columns.choise: unknown key"),
        ({"models__1__fixd": {}}, 'models[2].fixd: unknown key. Did you mean "fixed"'),
        (
            {"parameters__beta__prior": {"dist": "gamma", "shape": 2, "rat": 1}},
            'parameters.beta.prior.rat: unknown key. Did you mean "rate"',
        ),
        (
            {"models__0__priors": {"beta": {"dist": "exponential", "rat": 1}}},
            "models[1].priors.beta.rat: unknown key",
        ),
        ({"task": {}}, "task.arms: is required"),
        ({"task": None}, "task: has no value"),
        (
            {"parameters__alpha__prior": NORMAL},
            "parameters.alpha.prior: normal(mean 0, sd 1) reaches",
        ),
        ({"models__0__priors": {"beta": NORMAL}}, "models[1].priors.beta: normal"),
        ({"parameters__tau__prior": {"dist": "cauchy"}}, "parameters.tau.prior: needs dist"),
        (
            {"parameters__tau__prior__scale": 0},
            "parameters.tau.prior.scale: must be greater than 0",
        ),
        ({"parameters__tau__prior": {"dist": "uniform", "lower": 2, "upper": 1}}, "lower must be"),
        ({"parameters__alpha_f__fixed": 1.5}, "parameters.alpha_f.fixed: 1.5 is out of range"),
        ({"parameters__q_init__fixed": "nan"}, "parameters.q_init.fixed: must be a finite"),
        ({"models__0__fixed": {"tau": -1}}, "models[1].fixed.tau: -1 is out of range"),
        ({"models": [PLAIN, PLAIN]}, 'models[2].name: "a" is repeated'),
        ({"models__0__free": ["alpha", "Beta"]}, '"Beta" is not a parameter. Did you mean "beta"'),
        ({"models__0__fixed": {"beta": 1}}, "models[1].fixed.beta: beta is also free"),
        ({"models__0__priors": {"q_init": NORMAL}}, "q_init is not free"),
        ({"parameters__q_init": {}}, "parameters.q_init.fixed: is needed"),
        ({"parameters__beta": {}}, "parameters.beta.prior: is needed"),
        ({"parameters__gamma": {}}, 'parameters.gamma: "gamma" is not a parameter'),
        ({"models": [PLAIN, PLAIN | {"name": "b"}]}, 'models[2]: "b" is the same model as "a"'),
        ({"parameters__beta__prior": {"dist": "gamma", "shape": 2, "scale": 3}}, "1 / scale"),
        ({"models": [{"name": "prl_rp"}]}, "only a label. Add like: prl_rp"),
        (
            {"models": ["igt_pvl_delta"], "parameters": {"lambda": {"prior": NORMAL}}},
            "parameters.lambda: no model frees it. In igt_pvl_delta, its name is loss_aversion",
        ),
        ({"data__exclude_rows": {"rt": {"below": 0.15, "above": 3}}}, "no number meets all"),
        ({"data__include_rows": {"rt": {"at_least": 3, "below": 3}}}, "no number meets all"),
        ({"name": "../up"}, "name: names a folder"),
        ({"name": ".store"}, "name: names a folder"),
        ({"fitting__chains": 2}, "fitting.chains: must be greater than or equal to 4"),
        ({"fitting__posterior": "plane"}, 'fitting.posterior: "plane" is not a model'),
        ({"task__arms": ["L", "l"]}, '"L" and "l" are the same label'),
        ({"task__arms": 10**12}, "task.arms: there must be 2 to 1,000 arms"),
        ({"models": [PLAIN | {"name": str(n)} for n in range(257)]}, "at most 256"),
        ({"data__missed": ["1"]}, 'data.missed: "1" is also an arm'),
        ({"data__path": "https://127.0.0.1/a.csv"}, "data: an address needs sha256"),
        ({"data__encoding": "ansi-ish"}, "data.encoding"),
        ({"data__columns": {"choice": "x", "reward": "X"}}, "is given for two columns"),
    ],
)
def test_a_fault_gets_one_message_that_names_its_key(changes, words):
    with pytest.raises(StudyError) as caught:
        study(**changes)
    assert words in str(caught.value)
    assert len(str(caught.value).splitlines()) == 1


def test_a_prior_for_one_of_the_learners_own_parameters_may_stay_unused():
    model = study(models=["igt_pvl_decay"]).models["igt_pvl_decay"]  # their alpha is our shape
    assert model.priors["shape"].upper == 2


def test_overrides_apply_to_one_model():
    models = study(
        models=[
            PLAIN
            | {"fixed": {"q_init": 1.2}, "priors": {"beta": {"dist": "exponential", "rate": 2}}},
            {"name": "b", "free": ["beta", "alpha"]},
        ]
    ).models
    assert (models["a"].fixed["q_init"], models["a"].priors["beta"].rate) == (1.2, 2)
    assert models["b"] == PAPER["m1"]
    assert models["b"].free == ["alpha", "beta"]


def test_labels_stay_as_typed(here):
    keys = study_keys()
    del keys["data"], keys["task"]
    typed = "data: {path: a.csv, exclude_participants: [007, 1e3]}\n"
    typed += "task: {arms: [yes, no], reward_unit: 1e2}\n"
    (here / "s.yaml").write_text("\ufeff" + yaml.safe_dump(keys) + typed)
    file = load_study(here / "s.yaml").file
    assert file.data.exclude_participants == ["007", "1e3"]
    assert (file.task.arms, file.task.reward_unit) == (["yes", "no"], 100)


def _aliases(levels, copies):
    lines = [f"k{n + 1}: &k{n + 1} [{', '.join([f'*k{n}'] * copies)}]" for n in range(levels)]
    return "\n".join(["k0: &k0 x", *lines]).encode()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b"name: a\nseed: 1\nseed: 2\n", 'line 3: .* "seed" is repeated'),
        (b"name: a\ntask:\n\tarms: 3\n", "line 3: not valid YAML"),
        (b"name: " + b"[" * 600 + b"]" * 600, "line 1: is nested over 30 levels"),
        (b"seed: 1\nname: &a [*a]", r"line 2: \*a stands inside"),
        (b"&a {name: x, task: *a}", r"\*a stands inside"),
        (_aliases(40, copies=1), "nested over 30"),
        (_aliases(20, copies=9), "over 200,000 values"),
        (b"name: !!timestamp 2024-13-45", "line 1: the value does not fit its !! tag"),
        (b"seed: !!int many", "does not fit its !! tag"),
        (b"", "must hold keys"),
        (b"name: M\xfcller\n", "not UTF-8"),
    ],
)
def test_unreadable_study_files(here, text, words):
    (here / "s.yaml").write_bytes(text)
    with pytest.raises(StudyError, match=words):
        load_study(here / "s.yaml")


def test_the_reference_page_is_current():
    assert (PROJECT / "docs/study-file.md").read_text() == reference_page(), "run ./run reference"
