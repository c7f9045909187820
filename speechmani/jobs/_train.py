"""Learn from a corpus, and keep the model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from speechmani.base import (
    StrPath,
    TrainingOptions,
    replacing,
    step,
)
from speechmani.jobs._learning import frames_to_learn_from
from speechmani.jobs._text_models import (
    is_about_text,
    learn_to_transcribe,
    text_finds_phones,
    transcriber_for,
)
from speechmani.jobs._transcripts import asks_for_transcripts, open_transcribed, use_transcripts
from speechmani.jobs._voices import sort_voices
from speechmani.phones import (
    MODEL_FILE,
    StoredModel,
    TextEvaluation,
    Trainer,
    labelled_tokens,
    save_models,
    transcribed_s,
)


@dataclass(frozen=True)
class TrainResult:
    """The `model` file that `train` wrote, its `phones`, and what it learned from.

    `text` is there if the model can also transcribe.
    """

    model: Path
    phones: tuple[str, ...]
    labelled_tokens: int
    duration_s: float
    skipped: tuple[str, ...]
    unlabelled: str = ""
    text: TextEvaluation | None = None


def train(corpus: StrPath, model: StrPath, **options: Unpack[TrainingOptions]) -> TrainResult:
    """Learn from `corpus` and write the file that `label` and `transcribe` take as `model`.

    Given transcripts or `text`, it learns the spelling as well as the phones.

    >>> from speechmani.jobs import synth, train
    >>> _ = synth("recordings", "i a s", speakers=1, utterances=2)
    >>> train("recordings", "tube.model").phones
    ('a', 'i', 's', 'sil')
    """
    path = Path(model)
    MODEL_FILE.refuse_to_replace_other_files(path)
    with open_transcribed(corpus, options, TrainingOptions) as opened, replacing(path) as scratch:
        scratch.touch()  # An unwritable place is refused before the slow work.
        sort_voices(opened, options)
        recordings = opened.corpus.recordings
        text_is_better, text, phones = text_finds_phones(recordings, options), None, None
        if is_about_text(recordings, options) and options.get("spelling") != "phones":
            text = learn_to_transcribe(opened, transcriber_for(options)).model_
        has_labels = options.get("inventory") or any(each.segments for each in recordings)
        is_aligned = asks_for_transcripts(options) and (transcribed_s(recordings) or not text)
        if is_aligned or has_labels or not text:
            if is_aligned or not text:
                use_transcripts(opened, options)
            frames, learning = frames_to_learn_from(opened, options)
            recordings = opened.corpus.recordings
            with step("Learning"):
                phones = Trainer(frames, recordings, learning).fit(recordings)
        save_models(StoredModel(phones, text, text_is_better), scratch)
    named = phones.phones if phones else text.orthography.phones if text else ()
    return TrainResult(
        model=path,
        phones=tuple(phone for phone in named if phone.strip()),
        labelled_tokens=len(list(labelled_tokens(recordings))),
        duration_s=sum(recording.duration_s for recording in recordings),
        skipped=opened.skipped,
        unlabelled=phones.unlabelled.reason if phones and phones.unlabelled else "",
        text=text.evaluation if text else None,
    )
