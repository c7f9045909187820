"""Learn from a corpus, and keep the model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from speechmani.base import PAUSE, SpeechmaniError, replacing
from speechmani.jobs._learning import LearningOptions, frames_to_learn_from, learn, separate
from speechmani.jobs._opening import StrPath, open_corpus
from speechmani.phones import labelled_tokens, load_model, save_model


@dataclass(frozen=True)
class TrainResult:
    """The `model` file that `train` wrote, its `phones`, and what it learned from."""

    model: Path
    phones: tuple[str, ...]
    labelled_tokens: int
    duration_s: float
    skipped: tuple[str, ...]


def train(corpus: StrPath, model: StrPath, **options: Unpack[LearningOptions]) -> TrainResult:
    """Learn from `corpus` as `label` does, and write the file that ``label(model=...)`` reads.

    >>> from speechmani.jobs import synth, train
    >>> _ = synth("recordings", "i a s", speakers=1, utterances=2)
    >>> train("recordings", "tube.model").phones
    ('a', 'i', 's', 'sil')
    """
    path = Path(model)
    learning, reading = separate(options)
    _refuse_to_replace_anything_else(path)
    with open_corpus(corpus, **reading) as opened, replacing(path) as scratch:
        scratch.touch()  # An unwritable place is refused before the slow work.
        trained = learn(opened, frames_to_learn_from(opened), learning)
        save_model(trained, scratch)
    recordings = opened.corpus.recordings
    return TrainResult(
        model=path,
        phones=tuple(phone for phone in trained.phones if phone != PAUSE),
        labelled_tokens=len(list(labelled_tokens(recordings))),
        duration_s=sum(recording.duration_s for recording in recordings),
        skipped=opened.skipped,
    )


def _refuse_to_replace_anything_else(path: Path) -> None:
    """A slip of the hand must not turn a recording or a table of labels into a model."""
    if path.is_file() and path.stat().st_size:
        try:
            load_model(path)
        except SpeechmaniError as error:
            raise SpeechmaniError(
                f"{path}: this file is not a model that we can read, so it will not be replaced. "
                "Choose another name, or delete it first."
            ) from error
