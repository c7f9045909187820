"""Find the times of the words and phones of a corpus's transcripts."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

from speechmani.base import AligningOptions, Segment, StrPath, data_frame, step
from speechmani.corpus import Annotation, output_folder, overlaid, tier_name, write_table
from speechmani.jobs._results import open_results
from speechmani.jobs._transcripts import aligned, open_transcribed
from speechmani.jobs._voices import sort_voices
from speechmani.phones import Disagreement
from speechmani.report import REPORT_NAME, write_alignment_report

if TYPE_CHECKING:
    import pandas

DISAGREEMENTS_NAME = "disagreements.csv"
PHONE_TIER = "phones"


@dataclass(frozen=True)
class AlignResult:
    """What `align` found.

    `tiers` holds each aligned recording's ``words`` and ``phones``, under the audio's relative
    path. `unspelt` counts the words that got no phones. `disagreements` are the places where the
    transcript and the audio seem to differ, the worst first. `misfits` name the recordings whose
    transcripts do not fit their sound at all.
    `voices` says who was heard, if nothing named the speakers.
    """

    tiers: Mapping[str, Mapping[str, tuple[Segment, ...]]] = field(repr=False)
    unspelt: Mapping[str, int]
    disagreements: tuple[Disagreement, ...] = field(repr=False)
    skipped: tuple[str, ...]
    report: Path
    misfits: tuple[str, ...] = ()
    voices: str = ""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each word and each phone. This needs pandas."""
        return data_frame(
            {"file": file, "tier": name, **asdict(segment)}
            for file, tiers in self.tiers.items()
            for name, tier in tiers.items()
            for segment in tier
        )


def align(
    corpus: StrPath,
    out: StrPath,
    *,
    format: Literal["textgrid", "eaf"] = "textgrid",
    overwrite: bool = False,
    **options: Unpack[AligningOptions],
) -> AlignResult:
    """Align each transcript with its audio, and write TextGrids, tables and a report to `out`.

    The model is learned from the corpus itself. With no `spelling` and no `dictionary`, the words
    are read as IPA. Corrections made in `out` are kept. Time grows in proportion to the audio.

    >>> from speechmani.jobs import align, synth
    >>> _ = synth("recordings/take.wav", "sil s a m i sil")
    >>> Path("recordings/take.TextGrid").unlink()
    >>> _ = Path("recordings/take.txt").write_text("Sami.")
    >>> [phone.label for phone in align("recordings", "aligned").tiers["take.wav"]["phones"]]
    ['s', 'a', 'm', 'i']
    """
    folder = Path(out)
    staged = output_folder(folder, [REPORT_NAME, DISAGREEMENTS_NAME], overwrite=overwrite)
    with open_transcribed(corpus, options, AligningOptions, always=True) as opened, staged as stage:
        results = open_results(opened, folder, format, overwrite)
        voices = sort_voices(opened, options)
        transcripts, found = aligned(opened, options)
        opened.add_problems(transcripts.untranscribed(opened.whole))
        kept = {
            each.name: each.annotation.without("words", "phones")
            for each in opened.corpus.recordings
        }
        timed = {name: overlaid(kept[name], each) for name, each in found.annotations.items()}
        recordings = list(opened.annotated(timed))
        with step("Writing the results"):
            stored = results.write(
                recordings,
                ["words", "phones"],
                only_transcribed=True,
                phone_tier=PHONE_TIER,
                stage=stage,
            )
            rows = ([d.file, d.start, d.end, d.cause, d.words] for d in found.disagreements)
            write_table(
                stage / DISAGREEMENTS_NAME, ["file", "start", "end", "cause", "words"], rows
            )
            shown = replace(
                found, annotations={each.name: stored[each.name] for each in recordings}
            )
            write_alignment_report(stage / REPORT_NAME, opened.whole, shown, transcripts.unspelt)
    return AlignResult(
        tiers={each.name: _named_tiers(stored[each.name]) for each in recordings},
        unspelt=dict(transcripts.unspelt.most_common()),
        disagreements=found.disagreements,
        skipped=opened.skipped,
        voices=voices,
        report=folder / REPORT_NAME,
        misfits=tuple(map(str, found.misfits)),
    )


def _named_tiers(annotation: Annotation) -> dict[str, tuple[Segment, ...]]:
    tiers = annotation.only("words", "phones").where(lambda item: item.label).tiers()
    return {tier_name(key, PHONE_TIER): tuple(items) for key, items in tiers.items()}
