"""A learner's Stan file, taken apart into its blocks."""

import re
from dataclasses import dataclass
from typing import Self

from choicefit.errors import StudyError
from choicefit.kinds.bandit.study.learner import Learner

BLOCKS = ("start", "choose", "learn")
PROVIDED: dict[str, tuple[str, ...]] = {"start": ("arms", "cues")}
PROVIDED["choose"] = (*PROVIDED["start"], "cue", "stage", "t", "counts", "offered", "utility")
PROVIDED["learn"] = (*PROVIDED["choose"][:-1], "choice", "reward", "forgone")
"""By block, beside the learner's own parameters and columns."""

NAME = re.compile(r"(?<![\w.])[A-Za-z]\w*")
_NOT_CODE = re.compile(r'"[^"\n]*"|//[^\n]*|/\*.*?\*/', re.DOTALL)


@dataclass(frozen=True)
class LearnerText:
    file: str
    code: dict[str, str]
    """By block, with "functions" for all the rest. Each has the whole file's line breaks, and
    blanks in place of comments and of the other blocks."""
    lines: list[str]

    @classmethod
    def of(cls, learner: Learner) -> Self:
        rest = _NOT_CODE.sub(lambda found: _kept_if_string(found[0]), learner.text)
        text = cls(learner.file, {}, learner.text.splitlines())
        for name, start, opening, closing in text._braces(without_strings(rest)):
            if name in text.code and name in BLOCKS:
                raise text.fault(rest.count("\n", 0, start) + 1, f"there is a second {name} block.")
            if name in BLOCKS:
                text.code[name] = _blank(rest[: opening + 1]) + rest[opening + 1 : closing]
                rest = rest[:start] + _blank(rest[start : closing + 1]) + rest[closing + 1 :]
            elif name == "functions":
                rest = rest[:start] + _blank(rest[start : opening + 1]) + rest[opening + 1 :]
                rest = f"{rest[:closing]} {rest[closing + 1 :]}"
        text.code["functions"] = rest
        return text

    def names_in(self, block: str) -> list[str]:
        return NAME.findall(without_strings(self.code.get(block, "")))

    def outermost(self, block: str) -> str:
        """The block's code, with a semicolon for whatever is in braces."""
        return _emptied(without_strings(self.code[block]), r"\{[^{}]*\}", ";")

    def reals_in(self, block: str) -> list[str]:
        """Those that it declares outside any inner braces. One statement may declare several."""
        code = _emptied(self.outermost(block), r"\([^()]*\)|\[[^\[\]]*\]", " ")
        declarations = re.findall(r"(?:^|;)\s*real\s+([^;]*)", code)
        return [name for each in declarations for name in re.findall(r"(?:^|,)\s*(\w+)", each)]

    @property
    def named_values(self) -> list[str]:
        """What a replay reports for each trial."""
        return list(dict.fromkeys([*self.reals_in("choose"), *self.reals_in("learn")]))

    @property
    def states(self) -> list[str]:
        """What a replay reports for each arm."""
        declared = (
            r"(?:array\s*\[\s*cues\s*,\s*arms\s*\]\s*real|matrix\s*\[\s*cues\s*,\s*arms\s*\])"
        )
        return re.findall(rf"{declared}\s+(\w+)", self.outermost("start"))

    def fault(self, line: int, words: str) -> StudyError:
        return StudyError(f"{self.file}, line {line}: {words}\n    {self.lines[line - 1].strip()}")

    def _braces(self, code: str) -> list[tuple[str, int, int, int]]:
        """Each outermost pair: the word before it, where that starts, and where the braces are."""
        pairs, opened = [], []
        for brace in re.finditer(r"(\w*)\s*\{|\}", code):
            if brace[0] != "}":
                opened.append(brace)
            elif not opened:
                raise self.fault(code.count("\n", 0, brace.end()) + 1, "this } closes nothing.")
            elif (first := opened.pop()) and not opened:
                pairs.append((first[1], first.start(), first.end() - 1, brace.start()))
        if opened:
            raise self.fault(code.count("\n", 0, opened[0].end()) + 1, "this { is never closed.")
        return pairs


def without_strings(code: str) -> str:
    return _NOT_CODE.sub(lambda found: _blank(found[0]), code)


def _emptied(code: str, innermost: str, mark: str) -> str:
    """With blanks, and then the mark, in place of each pair of brackets."""
    count = 1
    while count:
        code, count = re.subn(innermost, lambda found: _blank(found[0][:-1]) + mark, code)
    return code


def _kept_if_string(text: str) -> str:
    return text if text.startswith('"') else _blank(text)


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)
