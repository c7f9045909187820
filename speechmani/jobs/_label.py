"""Learn from the labelled part of a corpus, and label the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Unpack

from speechmani.base import (
    PAUSE,
    Segment,
    Spool,
    StrPath,
    TrainingOptions,
    data_frame,
    step,
    warn,
)
from speechmani.corpus import PREDICTED_TIER, Annotation, Level, Problem, output_folder
from speechmani.jobs._learning import frames_to_learn_from
from speechmani.jobs._open_corpus import OpenCorpus
from speechmani.jobs._results import open_results
from speechmani.jobs._text_models import (
    drafted_phones,
    learn_to_transcribe,
    listen,
    text_finds_phones,
    transcriber_for,
)
from speechmani.jobs._transcripts import asks_for_transcripts, open_transcribed, use_transcripts
from speechmani.jobs._voices import sort_voices
from speechmani.phones import MODEL_FILE, Learning, PhoneModel, StoredModel, Trainer
from speechmani.report import REPORT_NAME, write_label_report

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class LabelResult:
    """What `label` found.

    `segments` holds each recording's tier under the audio's relative path. A segment with no
    confidence was given, and one with an empty label is a pause. `skipped` says why each bad file
    was left out, and `unlabelled` whether the unlabelled audio was learned from. `checked` counts
    the segments that the user has corrected or confirmed in the results. `misfits` name the
    recordings that hold no speech, or that do not fit the phones.
    `voices` says who was heard, if nothing named the speakers.
    """

    segments: Mapping[str, tuple[Segment, ...]] = field(repr=False)
    duration_s: float
    skipped: tuple[str, ...]
    report: Path
    unlabelled: str = ""
    checked: int = 0
    misfits: tuple[str, ...] = ()
    voices: str = ""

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
    model_file = None if model is None else Path(model)
    stored = None if model_file is None else MODEL_FILE.read(model_file)
    is_asked = Learning.of(options) != Learning(seed=options.get("seed", 0))
    if stored is not None and (is_asked or options.get("inventory") or options.get("prior")):
        warn("The options for learning, such as --learner, have no effect with --model.")
    front_end = stored.phones.front_end if stored and stored.phones else None
    with open_transcribed(corpus, options, TrainingOptions, trained_on=front_end) as opened:
        results = open_results(opened, folder, format, overwrite)
        voices = sort_voices(opened, options)
        with output_folder(folder, [REPORT_NAME], overwrite=overwrite) as stage:
            found = _labels(opened, stored, options)
            with step("Writing the results"):
                levels: list[Level] = (
                    ["phones", "words"] if asks_for_transcripts(options) else ["phones"]
                )
                annotated = opened.annotated(found.annotations)
                written = results.write(annotated, levels, phone_tier=PREDICTED_TIER, stage=stage)
                labelled = opened.files_in(found.annotations)
                write_label_report(
                    stage / REPORT_NAME,
                    replace(opened.whole, recordings=tuple(labelled)),
                    written,
                    found.phones,
                    model_file,
                    found.unlabelled,
                    found.credit,
                    misfits=found.misfits,
                )
    return LabelResult(
        segments=Spool(tuple[Segment, ...], ((r.name, written[r.name].phones) for r in labelled)),
        duration_s=sum(recording.duration_s for recording in labelled),
        skipped=opened.skipped,
        voices=voices,
        report=folder / REPORT_NAME,
        unlabelled=found.unlabelled,
        misfits=tuple(map(str, found.misfits)),
        checked=sum(
            s.source == "checked" and s.label != PAUSE for a in written.values() for s in a.phones
        ),
    )


class _Labels(NamedTuple):
    annotations: Mapping[str, Annotation]
    phones: Sequence[str]
    credit: str
    unlabelled: str = ""
    misfits: Sequence[Problem] = ()


def _labels(opened: OpenCorpus, stored: StoredModel | None, options: TrainingOptions) -> _Labels:
    """By the model that has more to go on: that of the phone labels, or that of the text."""
    if stored is None and text_finds_phones(opened.corpus.recordings, options):
        transcriber = learn_to_transcribe(opened, transcriber_for(options))
    elif stored and stored.text and stored.text_finds_phones:
        transcriber = listen(opened, transcriber_for(options, stored.text))
    else:
        return _by_phone_model(opened, stored.phones if stored else None, options)
    spelling = transcriber.model_.orthography
    return _Labels(
        drafted_phones(opened, transcriber), spelling.spelt_phones, transcriber.model_.credit
    )


def _by_phone_model(
    opened: OpenCorpus, model: PhoneModel | None, options: TrainingOptions
) -> _Labels:
    credit, unlabelled = use_transcripts(opened, options), ""
    if model is None:
        frames, learning = frames_to_learn_from(opened, options)
        with step("Learning"):
            recordings = opened.corpus.recordings
            model = Trainer(frames, recordings, learning).fit(recordings)
        unlabelled = model.unlabelled.reason if model.unlabelled else ""
    else:
        frames, recordings = opened.frames(), opened.corpus.recordings
    with step("Labelling"):
        labelling = model.labelling(frames, recordings)
    opened.add_problems(labelling.misfits)
    found = Spool(Annotation)
    for each in recordings:
        found[each.name] = replace(each.annotation, phones=labelling.segments[each.name])
    return _Labels(found, model.phones, model.credit or credit, unlabelled, labelling.misfits)
