"""The TextGrids and the table that `label` and `cluster` write."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from speechmani.base import PAUSE, Segment, SpeechmaniError, track
from speechmani.corpus._records import PREDICTED_TIER, TOUCHING_S, Corpus, Recording, Tier
from speechmani.corpus.formats._annotation import write_annotation
from speechmani.corpus.tables._table import write_table

TABLE_NAME = "segments.csv"
COLUMNS = (
    "file", "speaker", "start", "end", "label", "confidence", "runner_up", "source", "previous",
    "next",
)  # fmt: skip
_COPYING_S = 10.0  # a copied folder's files differ in age by about this much


def write_results(
    folder: Path, recordings: Sequence[Recording], segments: Sequence[Sequence[Segment]]
) -> None:
    """Write each recording's TextGrid, and segments.csv. A pause with no name has no row."""
    results = list(zip(recordings, segments, strict=True))
    for recording, found in track(results, "Writing TextGrids", len(results)):
        originals = [
            replace(tier, name=f"{tier.name} (earlier)") if tier.name == PREDICTED_TIER else tier
            for tier in recording.tiers
        ]
        predicted = Tier(PREDICTED_TIER, tuple(found), span=(0.0, recording.duration_s))
        path = _textgrid_path(folder, recording)
        write_annotation(path, [*originals, predicted], note=lambda _: None)
    write_table(folder / TABLE_NAME, COLUMNS, (row for pair in results for row in _rows(*pair)))


def _textgrid_path(folder: Path, recording: Recording) -> Path:
    return (folder / recording.name).with_suffix(".TextGrid")


def _rows(recording: Recording, segments: Sequence[Segment]) -> Iterator[list[object]]:
    for before, segment, after in zip(
        [None, *segments], segments, [*segments[1:], None], strict=False
    ):
        if segment.label == PAUSE:
            continue
        yield [
            recording.name,
            recording.speaker,
            round(segment.start, 7),
            round(segment.end, 7),
            segment.label,
            None if segment.confidence is None else round(segment.confidence, 4),
            segment.runner_up,
            "given" if segment.confidence is None else "predicted",
            before.label if before and segment.start - before.end < TOUCHING_S else None,
            after.label if after and after.start - segment.end < TOUCHING_S else None,
        ]


def is_results_table(path: Path) -> bool:
    """Whether this is our segments.csv, even after a spreadsheet has saved it."""
    if path.name != TABLE_NAME:
        return False
    try:
        with path.open("rb") as file:
            return b"runner_up" in file.read(200)
    except OSError:
        return False


def refuse_overwrite(corpus: Corpus, out: Path) -> None:
    """Raise if results written to `out` would replace anything but our own untouched results."""
    table = Path(out, TABLE_NAME)
    targets = [table, *(_textgrid_path(table.parent, r) for r in corpus.recordings)]
    existing = [target for target in targets if target.exists()]
    # Links, and file systems that ignore case, give one file several paths.
    inputs = {_identity(path) for path in corpus.inputs if existing and path.exists()}
    written_at = table.stat().st_mtime if is_results_table(table) else None  # it is written last
    for target in existing:
        if _identity(target) in inputs:
            what = "an input file"
        elif written_at is None:
            what = "a file that speechmani did not write"
        elif target.stat().st_mtime > written_at + _COPYING_S:
            what = "which has been edited since speechmani wrote it"
        else:
            continue
        raise SpeechmaniError(
            f"{target}: the results would overwrite this, {what}. Choose another output folder."
        )


def _identity(path: Path) -> object:
    status = path.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()
