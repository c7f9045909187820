"""Time the TextGrid reader against praatio and textgrid, on files of up to 500,000 intervals."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from common.recipe import Recipe, median_seconds, require_peers, run
from matplotlib.figure import Figure

from speechmani import SpeechmaniError
from speechmani.base import Segment
from speechmani.corpus import Tier, read_annotation, write_annotation

PHONES = ("m", "aː", "ʃ", "", "ɛ̃", "t", "ŋ")


def with_speechmani(path: Path) -> int:
    return len(read_annotation(path)[0].segments)


def with_praatio(path: Path) -> int:
    from praatio.textgrid import openTextgrid

    return len(openTextgrid(str(path), includeEmptyIntervals=True).tiers[0].entries)


def with_textgrid(path: Path) -> int:
    from textgrid import TextGrid

    return len(TextGrid.fromFile(str(path))[0])


READERS = {"speechmani": with_speechmani, "praatio": with_praatio, "textgrid": with_textgrid}


def read_all(reader: Callable[[Path], int], path: Path, intervals: int) -> None:
    if (found := reader(path)) != intervals:
        raise SpeechmaniError(f"{reader.__name__} read {found} of {intervals} intervals.")


def main(recipe: Recipe) -> None:
    require_peers(*READERS)
    sizes = (1_000, 4_000) if recipe.quick else (5_000, 50_000, 500_000)
    seconds: dict[str, list[float]] = {name: [] for name in READERS}
    rows = []
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "long.TextGrid")
        for size in sizes:
            segments = (Segment(i / 12.5, (i + 1) / 12.5, PHONES[i % 7]) for i in range(size))
            write_annotation(path, [Tier("phones", tuple(segments))])
            for name, reader in READERS.items():
                seconds[name].append(median_seconds(partial(read_all, reader, path, size)))
            ours, *peers = (times[-1] for times in seconds.values())
            rows.append(
                {
                    "intervals": f"{size:,}",
                    "MB": f"{path.stat().st_size / 1e6:.1f}",
                    **{f"{name} (s)": f"{times[-1]:.3f}" for name, times in seconds.items()},
                    "speechmani, µs per interval": f"{1e6 * ours / size:.1f}",
                    "times faster than the faster peer": f"{min(peers) / ours:.1f}",
                }
            )
    recipe.table(
        "Reading one tier of IPA labels from a long-form TextGrid in UTF-8, from the file to "
        "objects. Median of three runs on one thread; every reader must return every interval.",
        rows,
    )
    figure = Figure(figsize=(5.5, 4), layout="constrained")
    axes = figure.subplots()
    for name, times in seconds.items():
        axes.loglog(sizes, times, "o-", label=name)
    axes.set(xlabel="Intervals", ylabel="Seconds", title="Reading a TextGrid")
    axes.legend()
    recipe.figure(figure)


if __name__ == "__main__":
    run(main)
