"""Find a study's trial files, and download one that is given by its address."""

import glob
import re
from pathlib import Path
from urllib.parse import urlsplit

from choicefit.errors import DataError
from choicefit.files import checksum
from choicefit.study.common import Source
from choicefit.study.labels import plain_text

DOWNLOADS = Path("data/downloads")


def trial_files(data: Source) -> list[Path]:
    if data.is_address:
        return [_download_path(data)]
    found = {path.resolve(): path for pattern in data.path for path in _matches(pattern)}
    for path in found.values():
        if data.sha256 and (actual := checksum(path)) != data.sha256.lower():
            raise DataError(f"{path} has SHA-256 {actual}, not that in data.sha256.")
    return list(found.values())


def cells_from_name(name: str, pattern: str) -> dict[str, str]:
    """By column. Empty if the name does not fit."""
    expression = re.escape(pattern).replace(r"\*", ".*")
    expression = expression.replace(r"\{id\}", "(?P<participant>.+?)")
    expression = expression.replace(r"\{block\}", "(?P<block>.+?)")
    expression = expression.replace(r"\{condition\}", "(?P<condition>.+?)")
    match = re.fullmatch(expression, plain_text(name))
    return match.groupdict() if match else {}


def cells_from_file_name(path: Path, pattern: str) -> dict[str, str]:
    """The pattern may cover the name with or without its extension."""
    if cells := cells_from_name(path.stem, pattern) or cells_from_name(path.name, pattern):
        return cells
    raise DataError(
        f'{path}: its name does not fit "{pattern}". Rename it, narrow data.path, or change '
        "data.participant_from_file_name."
    )


def _matches(pattern: str) -> list[Path]:
    path = Path(pattern).expanduser()
    if path.is_file():
        return [path]
    matches = map(Path, sorted(glob.glob(str(path), recursive=True)))
    # Excel keeps a ~$ file beside each open workbook.
    if files := [match for match in matches if match.is_file() and match.name[:2] != "~$"]:
        return files
    if path.is_dir():
        raise DataError(f'data.path: {pattern} is a folder. Name its files: "{path / "*.csv"}".')
    raise DataError(f"data.path: no file matches {pattern}. Paths start from {Path.cwd()}.")


def needs_download(data: Source) -> bool:
    if not data.is_address:
        return False
    path = _download_path(data)
    return not path.is_file() or checksum(path) != str(data.sha256).lower()


def download(data: Source) -> None:
    import pooch  # slow to import, and most studies are local

    pooch.get_logger().setLevel("WARNING")
    address, path = data.path[0], _download_path(data)
    try:
        pooch.retrieve(address, f"sha256:{data.sha256}", path.name, path.parent)
    except OSError as error:
        raise DataError(f"data.path: the download of {address} failed: {error}") from None
    except ValueError as error:
        raise DataError(
            f"data.sha256: {address} is not the file that the study names, so it was not kept. "
            f"Check the address and the checksum. ({error})"
        ) from None


def _download_path(data: Source) -> Path:
    suffix = re.sub(r"[^\w.]", "", Path(urlsplit(data.path[0]).path).suffix)
    return DOWNLOADS / (str(data.sha256).lower()[:16] + suffix)
