"""Turn what is known of people into numbers and labels, or say why it cannot be used."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from choicefit.arrays import Floats
from choicefit.errors import DataError
from choicefit.kinds.bandit.study.schema import BanditData
from choicefit.kinds.bandit.trials.dataset import Dataset
from choicefit.limits import FEWEST_POOLED, MAX_CONDITIONS
from choicefit.pooling.design import Covariate, Design
from choicefit.reading.people import People, column_of, read_people, under_covariates
from choicefit.reading.problems import Problems, quoted
from choicefit.reading.values import CellError, number_parser
from choicefit.study.covariates import Covariates
from choicefit.study.labels import in_natural_order, label_key, naturally_sorted, spellings
from choicefit.words import listed

_COLLINEAR = 0.005
"""For two covariates, this is a correlation of 0.995."""
_FAR = 3
"""Times the range of everyone else's values."""
_MOST_CODES = 3
_USUAL_CODES = (-9, -99, -999, 99, 999, 9999)


def with_covariates(dataset: Dataset, keys: Covariates, data: BanditData) -> Dataset:
    """Without the people whom these keys leave out."""
    if not keys.path:
        keys = keys.model_copy(update={"decimal": keys.decimal or data.decimal})
    problems = Problems()
    id_of = {key: dataset.identity(key)[0] for key in dataset.participants}
    people = read_people(keys, data, dict.fromkeys(id_of.values()), problems)
    problems.raise_if_any("the covariates")
    reasons = {key: people.left_out[who] for key, who in id_of.items() if who in people.left_out}
    if (count := len(set(id_of.values())) - len(people.left_out)) < FEWEST_POOLED:
        raise DataError(
            f"covariates: need a pooled fit of at least {FEWEST_POOLED} participants, but there "
            f"are {count}, with {len(people.left_out):,} more left out for their covariates."
        )
    with under_covariates():
        covariates = [_covariate(name, people, keys) for name in keys.columns]
    used = {name.casefold() for name in keys.columns if not keys.path}
    dataset = replace(
        dataset,
        participants={key: own for key, own in dataset.participants.items() if key not in reasons},
        excluded=naturally_sorted(dataset.excluded | reasons),
        covariates=covariates,
        strangers=people.strangers if keys.path else [],
        ignored_columns=[name for name in dataset.ignored_columns if name.casefold() not in used],
        other_files=people.cells.files if keys.path else [],
    )
    identities = {key: dataset.identity(key) for key in dataset.participants}
    if terms := Design.of(identities, covariates).collinear_terms(_COLLINEAR):
        raise DataError(
            f"covariates.columns: {listed(terms, 12)} are collinear: one follows from the others "
            "among these people, so their effects cannot be told apart. Remove one."
        )
    return dataset


def _covariate(name: str, people: People, keys: Covariates) -> Covariate:
    cells, rows = people.cells, people.rows[name]
    column = cells.columns[column_of(name)]
    parse = number_parser(cells, column_of(name), keys.decimal)
    all_texts = column.texts
    texts = {who: all_texts[column.codes[row]] for who, row in rows.items()}
    numbers, faults = {}, {}
    for who, text in texts.items():
        try:
            numbers[who] = parse(text)
        except CellError as fault:
            faults[who] = str(fault)
    are_words = not numbers and any(map(str.isalpha, "".join(texts.values())))
    if name in keys.labels or (are_words and name not in keys.numbers):
        covariate = _of_labels(name, texts, keys.labels.get(name))
    elif faults:
        who = next(iter(faults))
        raise DataError(
            f"{cells.place(rows[who])}: {name} {quoted(texts[who])} {faults[who]} If the column "
            "holds labels, list them in covariates.labels."
        )
    else:
        covariate = Covariate(name=name, values=numbers)
        if name not in keys.numbers:
            _check_amounts(covariate, people)
    if len(set(covariate.values.values())) == 1:
        value = quoted(next(iter(texts.values())))
        raise DataError(f"covariates.columns: {name} is {value} for everyone. Remove it.")
    return covariate


def _of_labels(name: str, texts: dict[str, str], stated: list[str] | None) -> Covariate:
    found = in_natural_order(spellings(texts.values()))
    spelling = {label_key(label): label for label in stated} if stated else found
    if found.keys() != spelling.keys():
        given, present = (
            listed(list(map(quoted, each.values())), 12) for each in (spelling, found)
        )
        raise DataError(
            f"covariates.labels.{name}: lists {given}, but the participants have {present}. "
            "Make them the same."
        )
    if len(spelling) > MAX_CONDITIONS:
        raise DataError(
            f"covariates.columns: {name} has {len(spelling):,} labels, and the limit is "
            f"{MAX_CONDITIONS}. Check that it names the right column."
        )
    places = {key: at for at, key in enumerate(spelling)}
    values = {who: places[label_key(text)] for who, text in texts.items()}
    counts = Counter(values.values())
    for who, place in values.items():
        if counts[place] == 1:
            raise DataError(
                f"covariates.columns: only participant {quoted(who)} has the {name} "
                f"{quoted(texts[who])}. Correct it, or leave them out with covariates.exclude_rows."
            )
    return Covariate(name=name, values=dict(values), labels=list(spelling.values()))


def _check_amounts(covariate: Covariate, people: People) -> None:
    """A code that was taken for an amount would give a quietly wrong effect."""
    name, distinct = covariate.name, np.unique(list(covariate.values.values()))
    keep = f"add {name} to covariates.numbers"
    if 3 <= len(distinct) <= 5 and distinct[0] in (0, 1) and (np.diff(distinct) == 1).all():
        codes = ", ".join(f"{each:g}" for each in distinct)
        raise DataError(
            f"covariates.columns: {name} has only the values {codes}. If they stand for groups, "
            f"add labels: {{{name}: [{codes}]}}. If they are amounts, {keep}."
        )
    for far, others in _ends(distinct):
        are_usual = far[0] in _USUAL_CODES and np.ptp(far) < len(far)  # as 97, 98 and 99 are
        reach = 1 / _FAR if are_usual else _FAR
        if abs(far[-1] - others[0]) > reach * np.ptp(others):
            who = next(who for who, value in covariate.values.items() if value == far[0])
            raise DataError(
                f"{people.cells.place(people.rows[name][who])}: {name} is {far[0]:g}, and "
                f"otherwise runs from {others.min():g} to {others.max():g}. Blank any code for no "
                f"answer ({', '.join(f'{each:g}' for each in far)}) or, if it is right, {keep}."
            )


def _ends(distinct: Floats) -> Iterator[tuple[Floats, Floats]]:
    """The few outermost values, and then the others. Codes such as 98 and 99 hide each other."""
    for count in range(1, min(len(distinct) // 3, _MOST_CODES) + 1):
        for inwards in (distinct, distinct[::-1]):
            yield inwards[:count], inwards[count:]
