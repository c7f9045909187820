"""Learn from the labelled part of a corpus, and label the rest."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

from speechmani.base import (
    PAUSE,
    Segment,
    StrPath,
    TrainingOptions,
    data_frame,
    step,
    warn,
)
from speechmani.corpus import PREDICTED_TIER, output_folder
from speechmani.jobs._open_corpus import (
    open_transcribed,
    results_folder,
)
from speechmani.phones import Learning, Trainer, load_model
from speechmani.report import REPORT_NAME, write_label_report

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class LabelResult:
    """What `label` found.

    `segments` holds each recording's tier under the audio's relative path. A segment with no
    confidence was given, and one with an empty label is a pause. `skipped` says why each bad file
    was left out, and `unlabelled` whether the unlabelled audio was learned from. `checked` counts
    the segments that the user has corrected or confirmed in the results.
    """

    segments: Mapping[str, tuple[Segment, ...]] = field(repr=False)
    duration_s: float
    skipped: tuple[str, ...]
    report: Path
    unlabelled: str = ""
    checked: int = 0

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each segment. This needs pandas."""
        found = self.segments.items()
        return data_frame({"file": name, **asdict(s)} for name, tier in found for s in tier)


def label(
    corpus: StrPath,
    out: StrPath,
    *,
    model: StrPath | None = None,
    format: Literal["textgrid", "eaf"] = "textgrid",
    overwrite: bool = False,
    **options: Unpack[TrainingOptions],
) -> LabelResult:
    """Label all that is unlabelled in `corpus`, and write TextGrids, a table and a report to `out`.

    It learns from the corpus's own labels and from a prior, unless `model` names a file made by
    `train`. Given labels are kept, and so are corrections made in `out`, which are learned from
    too. With `format` "eaf", each recording also gets an ELAN file. Time grows in proportion to the
    audio.

    >>> from speechmani.jobs import label, synth
    >>> said = synth("recordings", "i a s", speakers=1, utterances=3).files[2]
    >>> said.path.with_suffix(".TextGrid").unlink()
    >>> found = label("recordings", "results").segments["man01/003.wav"]
    >>> sorted({segment.label for segment in found})
    ['a', 'i', 's', 'sil']
    """
    folder = Path(out)
    results = results_folder(folder, format, overwrite)
    model_file = None if model is None else Path(model)
    trained = None if model_file is None else load_model(model_file)
    is_asked = Learning.of(options) != Learning(seed=options.get("seed", 0))
    if trained is not None and (is_asked or options.get("inventory") or options.get("prior")):
        warn("The options for learning, such as --learner, have no effect with --model.")
    front_end = None if trained is None else trained.front_end
    with open_transcribed(corpus, options, TrainingOptions, trained_on=front_end) as opened:
        opened.corpus = results.corrected(opened.corpus)
        with output_folder(folder, [REPORT_NAME], overwrite=overwrite) as stage:
            credit = opened.use_transcripts(options)
            if trained is None:
                frames, learning = opened.to_learn_from(options)
                with step("Learning"):
                    recordings = opened.corpus.recordings
                    trained = Trainer(frames, recordings, learning).fit(recordings)
            else:
                frames, recordings = opened.frames(), opened.corpus.recordings
            unlabelled = trained.unlabelled.reason if trained.unlabelled and not model else ""
            with step("Labelling"):
                segments = trained.label(frames, recordings)
            with step("Writing the results"):
                drafts = results.write(
                    recordings, [{PREDICTED_TIER: s} for s in segments], stage=stage
                )
                write_label_report(
                    stage / REPORT_NAME,
                    opened.corpus,
                    segments,
                    model_file,
                    unlabelled,
                    trained.credit or credit,
                )
    return LabelResult(
        segments={each.name: found for each, found in zip(recordings, segments, strict=True)},
        duration_s=sum(recording.duration_s for recording in recordings),
        skipped=opened.skipped,
        report=folder / REPORT_NAME,
        unlabelled=unlabelled,
        checked=sum(s.label != PAUSE for draft in drafts for s in draft.checked),
    )
