"""The built-in learners and the named models, for the terminal and for docs/models.md."""

from choicefit.kinds.bandit.study.learner import CHOICE_RULE, built_in, built_in_names
from choicefit.kinds.bandit.study.named import NamedModel, named_models
from choicefit.kinds.bandit.study.parameter import Parameter
from choicefit.study.key_tables import markdown_table

_INTRODUCTION = """\
# Models

<!-- Generated from stan/learners/ and stan/named_models.yaml by `./run reference`. -->

A study can ask for a model by name, and change it by the [usual keys](add-a-sub-model.md).
`./run models` lists the names too.

```yaml
models:
  - ts_par7
  - {name: model_free, like: ts_par4, fixed: {w: 0}}
  - {name: with_lapses, like: ts_par4, free: [lapse]}
```

The parameters that an entry frees are added to the named model's, and those that it fixes or ties
are no longer free. A prior under the entry, or under `parameters`, replaces the named model's.

## Named models

A model with the name of one of hBayesDM's has its likelihood, and hBayesDM's name for a parameter
is in brackets. The estimates are not the same, because the hierarchy and the priors differ. These
also differ:

- A missed trial is skipped, in every model.
- No model is tied to four arms or to six, so the `4arm` and `Narm` models are the same.
- A lapse rate has a beta(1, 9) prior, where hBayesDM's is flat.
- The two-step's second choice is one of two arms in a state, where hBayesDM numbers the four from 1
  to 4.
- Response times are not modelled, so there are no `pstRT` models. Nor are there `hgf` or `alt`
  ones.
"""
_LEARNERS = """\
## The learners

In the equations, a is the chosen arm and r its reward in model units. U is the utility, which
goes to the [choice rule](method.md#the-learners). [The study file](study-file.md#parameters) has
each parameter's meaning, range and default prior.
"""


def page() -> str:
    rows = [
        [
            f"`{name}`",
            f"`{model.learner}`",
            ", ".join(_free(model)),
            ", ".join(_held(model)),
            model.note,
        ]
        for name, model in named_models().items()
    ]
    parts = [
        _INTRODUCTION,
        markdown_table(["model", "learner", "free", "held", "note"], rows),
        _LEARNERS,
    ]
    for name in built_in_names():
        learner = built_in(name)
        needs = [f"`{column}`" for column in (*learner.columns, *learner.outcomes)]
        columns = (
            f" It reads the column{'s' if len(needs) > 1 else ''} {' and '.join(needs)}."
            if needs
            else ""
        )
        equations = "".join(f"    {line}\n" for line in learner.equations)
        parts.append(
            f"### `{name}`\n\nIt implements {learner.description}.{columns}\n\n{equations}"
        )
    return "\n".join(parts)


def listing() -> str:
    lines = []
    for name in built_in_names():
        lines += [
            f"learner {name}: {built_in(name).description}",
            *map(_line, built_in(name).parameters),
        ]
        lines += [
            f"  model {each.name}: frees {', '.join(_free(each))}"
            for each in named_models().values()
            if each.learner == name
        ]
        lines.append("")
    return "\n".join([*lines, "Every learner also has", *map(_line, CHOICE_RULE)])


def _line(parameter: Parameter) -> str:
    return f"    {parameter.name:18}{parameter.meaning}"


def _free(model: NamedModel) -> list[str]:
    return [
        f"{name} ({model.theirs[name]})" if name in model.theirs else name for name in model.free
    ]


def _held(model: NamedModel) -> list[str]:
    parameters = built_in(model.learner).by_name
    fixed = [
        f"{name} = {value:g}"
        for name, value in model.fixed.items()
        if value != parameters[name].neutral
    ]
    return [*fixed, *(f"{name} = {other}" for name, other in model.tie.items())]
