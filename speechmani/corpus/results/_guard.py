"""No command replaces bytes that we did not write, or that have changed since, unless told to."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from speechmani.base import SpeechmaniError, staged_folder, warn
from speechmani.corpus._problems import some
from speechmani.corpus.results._files import RECORD_FOLDER, digest, require_writable, write_bytes

_DIGESTS = Path(RECORD_FOLDER, "written.json")
_REPORT_MARK = b'<meta name="generator" content="speechmani">'


@contextmanager
def output_folder(
    folder: Path, names: Iterable[str] = (), *, overwrite: bool = False, series: str = ""
) -> Iterator[Path]:
    """Yield a scratch folder whose files move into `folder` if the block succeeds.

    Every file is checked before any is moved. Those among `names`, the files known beforehand, are
    also checked at once, so that a refusal comes before the slow work. Files that match the
    pattern `series` and are left from an earlier run are deleted, unless they have been changed.

    >>> with output_folder(Path("out")) as stage:
    ...     _ = (stage / "a.txt").write_text("ours")
    >>> _ = Path("out/a.txt").write_text("edited")
    >>> with output_folder(Path("out"), ["a.txt"]):
    ...     pass
    Traceback (most recent call last):
    speechmani.base._errors.SpeechmaniError: ... has changed since speechmani wrote it...
    """
    with staged_folder(folder) as stage:
        _check(folder, dict.fromkeys(names), overwrite)
        yield stage
        files = sorted(path.relative_to(stage) for path in stage.rglob("*") if path.is_file())
        new = {f.as_posix(): digest(stage / f) for f in files if RECORD_FOLDER not in f.parts}
        ours = json.dumps(_check(folder, new, overwrite))
        write_bytes((folder if folder.exists() else stage) / _DIGESTS, ours.encode())
    if series:
        _remove_earlier(
            {p.relative_to(folder).as_posix() for p in folder.glob(series)} - set(new), folder
        )


def _remove_earlier(names: set[str], folder: Path) -> None:
    ours = _read_digests(folder)
    unchanged = {name for name in names if digest(folder / name) in ours.get(name, ())}
    for name in unchanged:
        (folder / name).unlink()
    if kept := sorted(names - unchanged):
        warn(
            f"{folder}: these are not from this run, but may be your own, so they are kept: "
            f"{some(kept, 5)}"
        )


@contextmanager
def output_file(path: Path, *, overwrite: bool = False) -> Iterator[Path]:
    """Yield a scratch path, of the same name, that becomes `path` if the block succeeds."""
    if path.is_dir():
        raise SpeechmaniError(f"{path}: this is a folder. Give the name of a file.")
    with output_folder(path.parent, overwrite=overwrite) as stage:
        yield stage / path.name


def refusal(path: Path, cause: str) -> SpeechmaniError:
    return SpeechmaniError(
        f"{path}: the results would overwrite this, {cause}. Choose another place for the "
        "results, or add --overwrite to replace it."
    )


def _read_digests(folder: Path) -> dict[str, list[str]]:
    """If the list is missing or damaged, no file counts as ours, which is safe."""
    try:
        return dict(json.loads((folder / _DIGESTS).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _check(folder: Path, new: Mapping[str, str | None], overwrite: bool) -> dict[str, list[str]]:
    """Refuse to replace what is not ours. Give the digests that are ours from now on."""
    ours = _read_digests(folder)
    for name, coming in new.items():
        require_writable(path := folder / name)
        present = digest(path)
        # Reports from before we kept digests are known by their mark.
        is_old_report = present and name not in ours and _is_report(path)
        is_ours = present in (None, coming, *ours.get(name, ())) or is_old_report
        if not is_ours and not overwrite:
            changed = "which has changed since speechmani wrote it"
            raise refusal(path, changed if name in ours else "a file that speechmani did not write")
        # The digests are stored first, so after a kill the file may be either of the two.
        ours[name] = sorted(filter(None, {coming, present if is_ours else None}))
    return ours


def _is_report(path: Path) -> bool:
    return path.suffix == ".html" and _REPORT_MARK in path.read_bytes()
