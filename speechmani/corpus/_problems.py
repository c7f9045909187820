"""What is wrong with input files, gathered so that one pass can report all of it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from speechmani.base import Segment, SpeechmaniError

Severity = Literal["fatal", "error", "warning"]
Note = Callable[[str], None]
"""Takes a warning about the file being read or written."""


class FileError(SpeechmaniError):
    """``FileError(path, message)``: a fault that lies in one file."""

    def __str__(self) -> str:
        return "{}: {}".format(*self.args)


class NotLabelsError(FileError):
    """The file is sound but of another kind, such as a transcript with no times."""


@dataclass(frozen=True, slots=True)
class Problem:
    """Something wrong in an input file. `message` gives the place, the cause and the remedy.

    After a ``warning`` the work goes on. After an ``error`` it goes on without the file, or the
    part named. A ``fatal`` problem stops every command but `check`.

    >>> print(Problem("a.wav", "the file is empty. Copy it again."))
    a.wav: the file is empty. Copy it again.
    """

    file: str
    message: str
    severity: Severity = "error"

    def __str__(self) -> str:
        return f"{self.file}: {self.message}"


class Problems:
    """A growing list of problems, whose files are named relative to `root`, if it is given."""

    def __init__(self, root: Path | None = None) -> None:
        self._root = root
        self._found: dict[Problem, None] = {}

    def add(self, path: Path, message: str, severity: Severity = "error") -> None:
        inside = self._root is not None and self._root in path.parents
        name = path.relative_to(self._root or "").as_posix() if inside else str(path)
        # A file's name may hold bytes that no report could be written with.
        name, message = (t.encode(errors="backslashreplace").decode() for t in (name, message))
        self._found[Problem(name, message, severity)] = None

    def note(self, path: Path) -> Note:
        return partial(self.add, path, severity="warning")

    @contextmanager
    def catching(self, severity: Severity = "error") -> Iterator[None]:
        """Record a `FileError` raised in the block, and go on after the block."""
        try:
            yield
        except FileError as error:
            self.add(error.args[0], error.args[1], severity)

    def gathered(self) -> tuple[Problem, ...]:
        """Errors, then warnings. A warning that many files share is given once."""
        errors = [problem for problem in self._found if problem.severity != "warning"]
        files_by_warning = defaultdict(list)
        for problem in self._found:
            if problem.severity == "warning":
                files_by_warning[problem.message].append(problem.file)
        return (
            *sorted(errors, key=lambda problem: problem.file),
            *(Problem(some(files), text, "warning") for text, files in files_by_warning.items()),
        )


def stop_at_errors(problems: Iterable[Problem], *, strict: bool) -> None:
    """Raise for fatal problems, and with `strict` for all errors."""
    stopping = {"fatal", "error"} if strict else {"fatal"}
    if lines := [str(problem) for problem in problems if problem.severity in stopping]:
        raise SpeechmaniError(some(lines, 10, "\n"))


def some(items: Iterable[object], limit: int = 4, separator: str = ", ") -> str:
    """List the first few.

    >>> some(range(7))
    '0, 1, 2, 3, and 3 more'
    """
    texts = [str(item) for item in items]
    if len(texts) > limit + 1:
        texts[limit:] = [f"and {len(texts) - limit:,} more"]
    return separator.join(texts)


def quoted(text: str) -> str:
    """Users' text for a message: short, on one line, and with no control characters.

    >>> print(quoted("r\\\\"), quoted("a\\nb"))
    'r\\' 'a\\nb'
    """
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[:80])
    return f"'{shown}…'" if len(text) > 80 else f"'{shown}'"


def place(segment: Segment) -> str:
    return f"{quoted(segment.label)} at {round(segment.start, 3)} s"
