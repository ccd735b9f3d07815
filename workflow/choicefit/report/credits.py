"""What a report cites: see references.yaml."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from choicefit.study.yaml_file import read_keys


@dataclass(frozen=True)
class Reference:
    key: str
    author: str
    title: str
    journal: str
    volume: str = ""
    pages: str = ""

    def __str__(self) -> str:
        where = ", ".join(filter(None, [f"{self.journal} {self.volume}".strip(), self.pages]))
        return (
            f"{self.author} ({self.key[-4:]}). "
            f"{self.title.removesuffix('?')}{'?' if self.title[-1] == '?' else '.'} {where}."
        )

    @property
    def bibtex(self) -> str:
        people = [each.rpartition(" ") for each in self.author.split(", ")]
        fields = {
            "author": " and ".join(
                f"{name}, {'. '.join(initials)}." for name, _, initials in people
            ),
            "title": f"{{{self.title}}}",
            "journal": self.journal,
            "year": self.key[-4:],
            "volume": self.volume,
            "pages": self.pages.replace("-", "--"),
        }
        label = (
            re.sub("[^a-z]", "", unicodedata.normalize("NFD", people[0][0].lower())) + self.key[-4:]
        )
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@article{{{label},\n{lines}}}\n"


@cache
def references() -> dict[str, Reference]:
    entries = read_keys(Path(__file__).with_name("references.yaml"))
    return {key: Reference(key, **fields) for key, fields in entries.items()}


def cited_in(text: str) -> list[Reference]:
    plain = text.replace("(", "")
    return [each for key, each in references().items() if key in plain]


def in_full(*keys: str) -> list[str]:
    return [str(references()[key]) for key in keys]


def software(versions: dict[str, str], seed: int) -> str:
    return (
        f"Software: {', '.join(f'{name} {each}' for name, each in versions.items())}. The "
        f"seed was {seed}."
    )
