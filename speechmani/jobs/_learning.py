"""What `label`, `train` and `evaluate` do before they learn."""

from typing import Any, Literal

from speechmani.base import SpeechmaniError, step
from speechmani.corpus import Corpus
from speechmani.features import Frames
from speechmani.jobs._opening import CorpusOptions, OpenCorpus
from speechmani.phones import Learning, PhoneModel, Trainer, labelled_tokens


class LearningOptions(CorpusOptions, total=False):
    """The keywords of `label`, `train` and `evaluate`: those of `CorpusOptions`, and these.

    Attributes
    ----------
    learner
        ``"laprls"`` (the default) or ``"lapsvm"``.
    penalty
        How roughness along the graph is measured: ``"laplacian"``, ``"iterated"`` or ``"heat"``.
        By default, running speech and separate tokens each get the one that suits them.
    full_graph
        Build the graph on every frame of a large corpus, instead of on a sample.

    >>> from speechmani.jobs import LearningOptions
    >>> LearningOptions(learner="lapsvm", seed=1)
    {'learner': 'lapsvm', 'seed': 1}
    """

    learner: Literal["laprls", "lapsvm"]
    penalty: Literal["laplacian", "iterated", "heat"] | None
    full_graph: bool


def separate(options: LearningOptions) -> tuple[Learning, CorpusOptions]:
    """Part the options that say how to learn from those that say how to read."""
    reading: Any = dict(options)
    chosen = {
        name: reading.pop(name) for name in options.keys() & {"learner", "penalty", "full_graph"}
    }
    return Learning(seed=options.get("seed", 0), **chosen), reading


def frames_to_learn_from(opened: OpenCorpus) -> Frames:
    """Refuse too few labels before the slow work, and again in case files drop out in it."""
    _require_two_phones(opened.corpus)
    frames = opened.frames()
    _require_two_phones(opened.corpus)
    return frames


def learn(opened: OpenCorpus, frames: Frames, learning: Learning) -> PhoneModel:
    recordings = opened.corpus.recordings
    with step("Learning"):
        return Trainer(frames, recordings, learning).fit(recordings)


def _require_two_phones(corpus: Corpus) -> None:
    phones = {token.label for token in labelled_tokens(corpus.recordings)}
    if not phones:
        raise SpeechmaniError(
            f"{corpus.root}: no labels were found. Put a TextGrid beside some of the recordings, "
            "or give a folder or table with --labels. `speechmani suggest` chooses what to label "
            "first, and `speechmani check` lists what was read."
        )
    if len(phones) == 1:
        raise SpeechmaniError(
            f"{corpus.root}: every label is {phones.pop()!r}, and learning needs at least two "
            "phones. Label tokens of the others, or choose another tier with --tier."
        )
