"""The keys that every kind of study has."""

import codecs
import re
from abc import abstractmethod
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, field_validator, model_validator

from choicefit.study.section import Section, Text, Texts


class Source(Section):
    """Where a table is, and how its text is read."""

    path: Texts
    """A file, a glob, a list of these, or one http(s) address."""
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")] | None = None
    """The file's checksum. Required with an address."""
    simulated: bool = False
    """Label the results as coming from simulated data."""
    encoding: Text = "utf-8"
    """Of text files, such as `cp1252`, `shift_jis` or `utf-16`."""
    sheet: Text | None = None
    """The sheet or table to read, where a file has several. With a sheet for each person, a pattern
    as for files' names: `"{id}"`."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark. Needed only where the numbers leave it open, as `1,250` does."""

    @property
    def is_address(self) -> bool:
        return any(re.match("https?://", path, re.IGNORECASE) for path in self.path)

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError(f'"{name}" is not a known encoding') from None
        return codecs.lookup(name).name

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if (self.is_address or self.sha256) and len(self.path) > 1:
            raise ValueError("an address or a sha256 goes with one path only")
        if self.is_address and not self.sha256:
            raise ValueError("an address needs sha256, the checksum of the file")
        return self


class NamedStudy(Section):
    name: Text
    """Results go to `results/<name>/`. Letters, digits, spaces, `_`, `-` and `.`."""
    seed: NonNegativeInt = 1
    """The same study and seed give the same tables."""

    @property
    @abstractmethod
    def is_simulated(self) -> bool: ...

    @property
    def sources(self) -> list[Source]:
        return [value for _, value in self if isinstance(value, Source) and value.path]

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w .-]{0,59}", name):
            raise ValueError(
                "names a folder, so it must start with a letter or digit and have at most 60 "
                'letters, digits, spaces, "_", "-" and "."'
            )
        return name
