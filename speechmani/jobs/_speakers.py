"""Find who speaks when."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

from speechmani.base import (
    DiarizingOptions,
    Segment,
    SpeechmaniError,
    StrPath,
    data_frame,
    step,
)
from speechmani.corpus import Recording, output_folder, overlaid
from speechmani.jobs._open_corpus import corpus_options, open_corpus
from speechmani.jobs._results import open_results
from speechmani.jobs._voices import HOW_TO_NAME, with_turns_found
from speechmani.report import REPORT_NAME, write_speakers_report
from speechmani.speakers import find_speakers

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class SpeakersResult:
    """Each recording's `turns`, under the audio's relative path, and each speaker's `spoken_s`."""

    turns: Mapping[str, tuple[Segment, ...]] = field(repr=False)
    spoken_s: Mapping[str, float]
    skipped: tuple[str, ...]
    report: Path

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each turn. This needs pandas."""
        columns = ("speaker", "start", "end", "source", "confidence")
        return data_frame(
            {"file": name, **{column: getattr(turn, column) for column in columns}}
            for name, turns in self.turns.items()
            for turn in turns
        )


def speakers(
    corpus: StrPath,
    out: StrPath,
    *,
    count: int | None = None,
    format: Literal["textgrid", "eaf"] = "textgrid",
    overwrite: bool = False,
    **options: Unpack[DiarizingOptions],
) -> SpeakersResult:
    """Write who speaks when to `out`: turns.csv, turns.rttm, TextGrids and a report.

    `count` is the number of people in the whole corpus, which is found if it is not given. Turns
    that are marked in the corpus, or corrected in `out`, are kept, name their speakers, and are
    learned from. A later job into the same `out` works turn by turn.

    >>> from speechmani.jobs import speakers, synth
    >>> _ = synth("recordings/take.wav", "sil m a s i m u s a m i sil")
    >>> list(speakers("recordings", "results").spoken_s)
    ['voice1']
    """
    folder, reading = Path(out), corpus_options(options, DiarizingOptions)
    encoder = reading.pop("encoder", None)
    staged = output_folder(folder, [REPORT_NAME], overwrite=overwrite)
    with open_corpus(corpus, transcribed=True, **reading) as opened, staged as stage:
        as_read = opened.whole.recordings
        results = open_results(opened, folder, format, overwrite)
        recordings = list(map(_with_own_items, opened.whole.recordings, as_read))
        found = find_speakers(
            recordings,
            count=count,
            segmenter=options.get("segmenter"),
            encoder=encoder,
            seed=opened.seed,
        )
        opened.add_problems(found.problems)
        if found.doubt:
            raise SpeechmaniError(
                f"{corpus}: several voices were heard, but {found.doubt}. {HOW_TO_NAME}"
            )
        if not found.speakers:
            raise SpeechmaniError(f"{corpus}: no speech was heard. Check the audio and --channel.")
        with step("Writing the results"):
            heard = [r for r in recordings if r.name in found.turns]
            annotated = [with_turns_found(r, found.turns[r.name]) for r in heard]
            stored = results.write(annotated, ["turns"], stage=stage)
            turns = {r.name: tuple(t for t in stored[r.name].turns if t.label) for r in heard}
            shown = tuple(replace(each, turns=turns[each.name]) for each in heard)
            write_speakers_report(stage / REPORT_NAME, replace(opened.whole, recordings=shown))
    spoken_s: dict[str, float] = {}
    for turn in (turn for own in turns.values() for turn in own):
        spoken_s[turn.speaker] = spoken_s.get(turn.speaker, 0.0) + turn.duration_s
    return SpeakersResult(turns, spoken_s, opened.skipped, folder / REPORT_NAME)


def _with_own_items(corrected: Recording, as_read: Recording) -> Recording:
    """Earlier turns have given the corpus's items a speaker, whom the new turns may change."""
    stored = corrected.annotation.where(lambda item: item.source != "given")
    checked = stored.where(lambda item: item.source == "checked")
    return corrected.with_annotation(overlaid(stored, as_read.annotation, checked))
