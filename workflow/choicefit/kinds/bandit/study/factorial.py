"""Expand an entry of `models` into one model for every subset of some parameters."""

from choicefit.kinds.bandit.study.schema import Model


def expanded(entry: Model) -> list[Model]:
    """Numbered from 1, with the first item switching fastest, as in the paper's table."""
    if not entry.every_subset_of:
        return [entry]
    models = []
    for number in range(2 ** len(entry.every_subset_of)):
        chosen, others = list[str](), list[str]()
        for bit, item in enumerate(entry.every_subset_of):
            (chosen if number >> bit & 1 else others).extend(item)
        # What the entry says of a parameter applies in the models where it can.
        changes = {
            "name": f"{entry.name}{number + 1}",
            "free": [*entry.free, *chosen],
            "fixed": {name: each for name, each in entry.fixed.items() if name not in chosen},
            "tie": {name: each for name, each in entry.tie.items() if name not in chosen},
            "priors": {name: each for name, each in entry.priors.items() if name not in others},
            "vary": {name: each for name, each in entry.vary.items() if name not in others},
            "every_subset_of": [],
        }
        models.append(entry.model_copy(update=changes))
    return models
