"""The text in transcripts, with no audio needed: what `score` compares when it scores words."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from speechmani.base import Segment, StrPath, warn
from speechmani.corpus._intervals import in_order
from speechmani.corpus._labels import is_silence
from speechmani.corpus._problems import NotLabelsError, Problems, stop_at_errors
from speechmani.corpus.reading._file_names import stem_of
from speechmani.corpus.reading._label_files import read_together
from speechmani.corpus.reading._phone_tiers import label_files_in
from speechmani.corpus.reading._tier_choice import TierChooser
from speechmani.corpus.tables._table import TABLE_SUFFIXES, read_table


def read_utterance_tiers(
    source: StrPath, *, tier: str | None = None, unless_phones: bool = False, strict: bool = False
) -> dict[str, list[Segment]]:
    """Each recording's utterances, by its relative path without the extension.

    Only those that a table's column ``source`` calls given or checked are trusted. One with no
    times ends at infinity. With `unless_phones`, a source that has phones gives nothing.
    """
    path, problems, found = Path(source), Problems(), defaultdict[str, list[Segment]](list)
    for table in sorted(path.glob("[!.~]*")) if path.is_dir() else [path]:
        with problems.catching():
            for name, utterance in _rows(table):
                found[name].append(utterance)
    chooser = TierChooser(problems, transcripts=[tier] if tier else ())
    is_all_read = found and (not path.is_dir() or not unless_phones)
    for name, files in {} if is_all_read else label_files_in(path, problems).items():
        keyed = [each for file in read_together(files, None, chooser) for each in file.keyed]
        if unless_phones and any(key.level == "phones" for key, _ in keyed):
            return {}
        level = "utterances" if any(key.level == "utterances" for key, _ in keyed) else "words"
        said = (s for key, each in keyed if key.level == level for s in each.segments)
        found[name] = found[name] or [
            Segment(s.start, s.end, s.label, source="predicted") for s in said
        ]
    spoken = {
        name: [s for s in own if not is_silence(s.label.strip())] for name, own in found.items()
    }
    if any(spoken.values()):
        stop_at_errors(gathered := problems.gathered(), strict=strict)
        for problem in (each for each in gathered if each.severity == "error"):
            warn(str(problem))
    return {name: in_order(own) for name, own in spoken.items() if own}


def _rows(path: Path) -> Iterator[tuple[str, Segment]]:
    """Those of a table that has the columns ``file`` and ``text``, and no phones."""
    if path.suffix.lower() in TABLE_SUFFIXES and path.is_file():
        with suppress(NotLabelsError):
            for row in read_table(path, ["file", "text"], ["start", "end", "source", "label"]):
                if "label" not in row:
                    is_written = row["source"].lower() in ("given", "checked")
                    times = row.interval() or (0.0, math.inf)
                    yield (
                        stem_of(row["file"]),
                        Segment(*times, row["text"], source="given" if is_written else "predicted"),
                    )
