"""Learn from a corpus, and keep the model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from speechmani.base import (
    PAUSE,
    StrPath,
    TrainingOptions,
    replacing,
    step,
)
from speechmani.jobs._learning import frames_to_learn_from
from speechmani.jobs._transcripts import open_transcribed, use_transcripts
from speechmani.jobs._voices import sort_voices
from speechmani.phones import (
    MODEL_FILE,
    Trainer,
    labelled_tokens,
    save_model,
)


@dataclass(frozen=True)
class TrainResult:
    """The `model` file that `train` wrote, its `phones`, and what it learned from."""

    model: Path
    phones: tuple[str, ...]
    labelled_tokens: int
    duration_s: float
    skipped: tuple[str, ...]
    unlabelled: str = ""


def train(corpus: StrPath, model: StrPath, **options: Unpack[TrainingOptions]) -> TrainResult:
    """Learn from `corpus` as `label` does, and write the file that ``label(model=...)`` reads.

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
        use_transcripts(opened, options)
        frames, learning = frames_to_learn_from(opened, options)
        recordings = opened.corpus.recordings
        with step("Learning"):
            trained = Trainer(frames, recordings, learning).fit(recordings)
        save_model(trained, scratch)
    return TrainResult(
        model=path,
        phones=tuple(phone for phone in trained.phones if phone != PAUSE),
        labelled_tokens=len(list(labelled_tokens(recordings))),
        duration_s=sum(recording.duration_s for recording in recordings),
        skipped=opened.skipped,
        unlabelled=trained.unlabelled.reason if trained.unlabelled else "",
    )
