"""The rows that one pooled fit gives to the tables of the group."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, cycle

from choicefit.pooling.design import Design
from choicefit.pooling.records import LOW_RELIABILITY, Effect, Interval, PooledGroup

INTERVAL = list(Interval.model_fields)
_ENDS = INTERVAL[:3]
_SIZE = ["p_positive", "d", "d_lower", "d_upper"]
COLUMNS = {
    "pooled_group": (["model", "parameter", "term"], INTERVAL, ["status", "note"]),
    "reliability": (["model", "parameter"], ["reliability", "lower", "upper"], []),
    "effects": (
        ["model", "parameter", "term", "step"],
        [*INTERVAL, *_SIZE, "value_from", "value_to", "change", "change_lower", "change_upper"],
        ["status", "note"],
    ),
    "condition_parameters": (
        ["model", "parameter", "first", "second", "design"],
        [
            "n_first",
            "n_second",
            "mean_first",
            "mean_second",
            "difference",
            "lower",
            "upper",
            *_SIZE,
        ],
        ["note"],
    ),
    "pooled_levels": (["model", "parameter", "covariate", "level"], _ENDS, []),
    "correlations": (["model", "first", "second", "between"], [*_ENDS, "p_positive"], []),
}
"""By table: its labels, its numbers, and its words."""


def rows(
    group: PooledGroup, parameters: Sequence[str], design: Design
) -> Iterator[tuple[str, list[object]]]:
    """Each with its table, and less the model."""
    for name in parameters:
        terms = {"typical": group.typical.get(name), "sd": group.sd.get(name)}
        terms |= {each.term: each.unbounded for each in group.effects if each.parameter == name}
        for term, interval in terms.items():
            yield "pooled_group", [name, term, *numbers(interval), group.status, group.reason]
    for name, interval in group.reliability.items():
        yield "reliability", [name, *_ends(interval)]
    for each in group.effects:
        sizes = [*numbers(each.unbounded), *_size(each), each.start, each.end, *_ends(each.change)]
        note = _note(group, each.parameter)
        yield "effects", [each.parameter, each.term, each.step, *sizes, group.status, note]
    for each, pair in zip(group.condition_pairs, cycle(_pairs(design))):
        sizes = [each.end, each.start, *_ends(each.change), *_size(each)]
        yield "condition_parameters", [each.parameter, *pair, *sizes, _note(group, each.parameter)]
    for level in group.levels:
        yield (
            "pooled_levels",
            [level.parameter, level.covariate, level.value, *_ends(level.typical)],
        )
    for own in group.correlations:
        between = "visits" if own.first == own.second else "parameters"
        yield "correlations", [own.first, own.second, between, *_ends(own.estimate), own.p_positive]


def numbers(interval: Interval | None) -> list[float | None]:
    return [getattr(interval, name, None) for name in INTERVAL]


def _ends(interval: Interval) -> list[float | None]:
    return numbers(interval)[:3]


def _size(effect: Effect) -> list[float | None]:
    return [effect.p_positive, *_ends(effect.in_sds)]


def _note(group: PooledGroup, parameter: str) -> str:
    seen = group.reliability.get(parameter)
    is_faint = seen and seen.median < LOW_RELIABILITY
    faint = "the sd between people is mostly unseen, so d is uncertain" if is_faint else ""
    return "; ".join(filter(None, [group.reason, faint]))


def _pairs(design: Design) -> Iterator[list[object]]:
    """Of conditions: their labels, how they are paired, and their sizes."""
    if not (condition := design.condition):
        return
    made = [
        set(keys) if design.visits else {int(condition.values[who])}
        for who, keys in design.people.items()
    ]
    sizes = Counter(at for own in made for at in own)
    for (a, first), (b, second) in combinations(enumerate(condition.labels), 2):
        both = sum({a, b} <= own for own in made)
        pairing = "paired" if both == sizes[a] == sizes[b] else "partly paired"
        yield [first, second, pairing if both else "independent", sizes[a], sizes[b]]
