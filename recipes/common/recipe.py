"""What every recipe shares: its arguments, its corpora, and the tables and figures it writes."""

import argparse
import importlib.util
import statistics
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from speechmani import SpeechmaniError
from speechmani.corpus import data_folder


class Recipe:
    """One run of a recipe. Its tables go to ``OUT/NAME.md`` and its figures beside them."""

    def __init__(self, name: str, arguments: argparse.Namespace) -> None:
        self.name = name
        self.arguments = arguments
        self.quick: bool = arguments.quick
        self.out: Path = arguments.out
        self._text: list[str] = []
        self.out.mkdir(parents=True, exist_ok=True)

    def corpus(self, name: str) -> Path:
        """Find a corpus. ``--data`` is the corpus itself, or a folder that holds it by name."""
        given: Path | None = self.arguments.data
        if given is not None and not given.is_dir():
            raise SpeechmaniError(f"{given}: no such folder. Check --data.")
        folder = (given or data_folder()) / name
        if folder.is_dir():
            return folder
        if given is not None:
            return given
        raise SpeechmaniError(
            f"{folder}: this recipe needs the corpus {name}. Run `speechmani fetch {name}`, "
            "or give its folder with --data."
        )

    def table(self, caption: str, rows: Sequence[Mapping[str, object]]) -> None:
        """Print a Markdown table and keep it. Format numbers before passing them."""
        columns = list(rows[0])
        lines = [columns, ["---"] * len(columns), *([row[c] for c in columns] for row in rows)]
        text = "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
        self._text.append(f"{caption}\n\n{text}\n")
        print(self._text[-1], flush=True)
        (self.out / f"{self.name}.md").write_text("\n".join(self._text), encoding="utf-8")

    def figure(self, figure: Figure, suffix: str = "") -> None:
        figure.savefig(self.out / f"{self.name}{suffix}.png", dpi=110)


def run(
    main: Callable[[Recipe], None],
    add_arguments: Callable[[argparse.ArgumentParser], object] | None = None,
) -> None:
    """Parse the command line and call `main`. A problem with the input ends with its message."""
    script = sys.modules["__main__"]
    parser = argparse.ArgumentParser(description=script.__doc__)
    parser.add_argument("--data", type=Path, help="the corpus, or a folder of corpora")
    parser.add_argument("--out", type=Path, default=Path("results"), help="default: results")
    parser.add_argument("--quick", action="store_true", help="a small run, to see that it works")
    if add_arguments:
        add_arguments(parser)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        main(Recipe(Path(sys.argv[0]).stem, parser.parse_args()))
    except SpeechmaniError as error:
        sys.exit(str(error))


def require_peers(*modules: str) -> None:
    """Stop, with the remedy, unless the programs to compare against are installed."""
    if missing := [name for name in modules if importlib.util.find_spec(name) is None]:
        sys.exit(
            f"This recipe needs {', '.join(missing)}. "
            'Run `pip install ".[peers]"` in your clone of speechmani.'
        )


def mean_and_spread(values: Sequence[float], digits: int = 1) -> str:
    """The mean and standard deviation over draws, as ``41.2 ± 1.3``."""
    return f"{statistics.fmean(values):.{digits}f} ± {statistics.pstdev(values):.{digits}f}"


def median_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(repeats))
