"""The front end and the prior that a corpus gets, from the options and from what is at hand."""

from collections.abc import Sequence
from dataclasses import replace

from speechmani.base import LabellerOptions, SpeechmaniError, warn
from speechmani.corpus import Corpus, Inventory, Recording
from speechmani.features import FrontEnd, Mfcc, Whisper, choose_front_end
from speechmani.phones.prior._prior import load_prior
from speechmani.phones.train._labels import labelled_tokens, require_two_phones
from speechmani.phones.train._learning import Learning
from speechmani.phones.train._trainer import is_of_tokens


def plan(
    options: LabellerOptions, recordings: Sequence[Recording], inventory: Inventory | None
) -> tuple[FrontEnd, Learning]:
    learning, name = replace(Learning.of(options), inventory=inventory), options.get("prior")
    prior = None if name == "none" else load_prior(name or "field")
    is_needed = bool(prior and (name or (inventory and not any(labelled_tokens(recordings)))))
    front_end = _front_end(options, recordings, is_wanted=bool(prior and (name or inventory)))
    if prior and isinstance(front_end, Whisper):
        return front_end, replace(learning, prior=prior)
    cause = "a prior" if prior is None else "--features whisper"
    if is_needed:
        raise SpeechmaniError(
            f"{'--prior' if name else '--inventory'} needs --features whisper, since a prior "
            "knows phones by Whisper's frames. Leave --features out."
        )
    if inventory:
        warn(f"--inventory has no effect without {cause}: only labelled phones can be predicted.")
    return front_end, replace(learning, inventory=None)


def require_something_to_learn(corpus: Corpus, learning: Learning) -> None:
    if learning.inventory is None:
        require_two_phones(corpus.recordings, corpus.root)


def _front_end(
    options: LabellerOptions, recordings: Sequence[Recording], is_wanted: bool
) -> FrontEnd:
    """Whisper, but for separate tokens, on which MFCCs do as well."""
    if any(map(options.get, ("features", "encoder", "npy_dir", "frame_step"))):
        return choose_front_end(options)
    return Mfcc() if is_of_tokens(recordings) and not is_wanted else Whisper()
