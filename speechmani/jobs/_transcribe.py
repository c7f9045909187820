"""Learn from the transcripts and the texts of a language, and draft the rest of a corpus."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

from speechmani.base import (
    Segment,
    StrPath,
    TranscriberOptions,
    TranscribingOptions,
    chosen,
    data_frame,
    require_known,
    step,
    warn,
)
from speechmani.corpus import Annotation, Level, output_folder
from speechmani.jobs._results import open_results
from speechmani.jobs._text_models import learn_to_transcribe, listen, transcription
from speechmani.jobs._transcripts import open_transcribed
from speechmani.jobs._voices import sort_voices
from speechmani.phones import CurvePoint as CurvePoint
from speechmani.phones import TextEvaluation as TextEvaluation
from speechmani.phones import TextScores as TextScores
from speechmani.phones import Transcriber
from speechmani.report import REPORT_NAME, write_transcription_report

if TYPE_CHECKING:
    import pandas

LATEST_MODEL = Path(".speechmani", "latest.model")
"""Within a results folder, the model of the last run. The editor starts from it."""

_LEVELS: tuple[Level, ...] = ("utterances", "words", "phones")


@dataclass(frozen=True)
class TranscribeResult:
    """What `transcribe` found.

    `annotations` holds each recording's utterances, words and phones under the audio's relative
    path. A draft has the source ``predicted`` and a confidence. `evaluation` has the errors to
    expect. `new_words` counts the drafted words that no transcript or text has. `left_out` names
    the transcripts that do not fit their audio, and `skipped` the bad files. `voices` says who was
    heard, if nothing named the speakers.
    """

    annotations: Mapping[str, Annotation] = field(repr=False)
    evaluation: TextEvaluation
    new_words: Mapping[str, int] = field(repr=False)
    left_out: tuple[str, ...]
    skipped: tuple[str, ...]
    report: Path
    voices: str = ""

    @property
    def utterances(self) -> dict[str, tuple[Segment, ...]]:
        """Each recording's utterances that have text."""
        return {n: tuple(s for s in a.utterances if s.label) for n, a in self.annotations.items()}

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each utterance. This needs pandas."""
        found = self.utterances.items()
        return data_frame({"file": name, **asdict(s)} for name, own in found for s in own)


def transcribe(
    corpus: StrPath,
    out: StrPath,
    *,
    model: StrPath | None = None,
    format: Literal["textgrid", "eaf"] = "textgrid",
    overwrite: bool = False,
    **options: Unpack[TranscribingOptions],
) -> TranscribeResult:
    """Draft what is untranscribed in `corpus`, and write TextGrids, tables and a report to `out`.

    It learns from the corpus's transcripts, from `text` and from the bare audio, unless `model`
    names a file made by `train`. With no `spelling` and no `dictionary`, the letters are the units.
    Corrections made in `out` are kept, aligned again and learned from. A run that was stopped goes
    on where it was. Time grows in proportion to the audio.

    >>> from speechmani.jobs import synth, transcribe
    >>> _ = synth("recordings/take.wav", "sil s a m i sil")
    >>> Path("recordings/take.TextGrid").unlink()
    >>> _ = Path("words.txt").write_text("sami\\nmasi\\nisa", encoding="utf-8")
    >>> result = transcribe("recordings", "drafts", spelling="ipa", text="words.txt")
    >>> [utterance.label for utterance in result.utterances["take.wav"]]
    ['sami']
    """
    require_known(options, TranscribingOptions)
    folder, own = Path(out), chosen(options, TranscriberOptions)
    transcriber = Transcriber(**own) if model is None else Transcriber.load(model, **own)
    if model is not None and any(map(options.get, ("text", "spelling", "dictionary"))):
        warn(
            "--text, --spelling and --dictionary have no effect with --model, which holds its own."
        )
    with open_transcribed(corpus, options, TranscribingOptions, always=True) as opened:
        results = open_results(opened, folder, format, overwrite)
        voices = sort_voices(opened, options)
        with output_folder(folder, [REPORT_NAME], overwrite=overwrite) as stage:
            if model is None:
                learn_to_transcribe(opened, transcriber)
            else:
                listen(opened, transcriber)
            transcriber.save(stage / LATEST_MODEL)
            found = transcription(opened, transcriber)
            with step("Writing the results"):
                drafted = opened.annotated(found)
                stored = results.write(drafted, _LEVELS, phone_tier="phones", stage=stage)
                new_words = _new_words(stored, transcriber)
                write_transcription_report(
                    stage / REPORT_NAME, opened.whole, stored, transcriber.model_, new_words
                )
    return TranscribeResult(
        annotations=stored,
        evaluation=transcriber.evaluation_,
        new_words=dict(new_words.most_common()),
        left_out=tuple(map(str, transcriber.problems_)),
        skipped=opened.skipped,
        voices=voices,
        report=folder / REPORT_NAME,
    )


def _new_words(stored: Mapping[str, Annotation], transcriber: Transcriber) -> Counter[str]:
    drafted = (w.label for each in stored.values() for w in each.words if w.source == "predicted")
    return Counter(word for word in drafted if not transcriber.model_.orthography.knows(word))
