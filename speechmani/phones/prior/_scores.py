"""A prior's scores for one language's phones, and weighing them against the user's own model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from speechmani.base import PAUSE, Rows
from speechmani.corpus import articulations, broad_class, is_silence, marks_closures
from speechmani.features import STRIDE, Frames, part_means
from speechmani.phones.decode._states import STATES
from speechmani.phones.prior._network import REACH, PriorNetwork
from speechmani.phones.prior._phonetic_features import feature_matrix
from speechmani.phones.prior._prior import Prior

MARKEDNESS = 0.5
"""Each diacritic or further letter lowers the log odds of a phone by this: such are rarer."""
TRUSTED_AT = 1.0
"""With this many tokens of a phone, the user's model has half the say on where else it occurs."""
FIRST_SHARE, LAST_SHARE, HALFWAY_AT = 0.5, 0.15, 20
"""The prior's share of the evidence falls as the labelled tokens grow in number."""
COMMON_SOUNDS = (
    "p b t d c ɟ k ɡ q ʔ m n ɲ ŋ f v θ ð s z ʃ ʒ x ɣ h t͡s t͡ʃ d͡ʒ l r ɾ ɹ j w "
    "i y ɪ e ø ɛ æ a ɨ ə ɑ ʌ ɔ o ʊ ɯ u"
)
"""Those that a language's phones lack are their rivals. Without rivals, some phone always wins."""


class Fit(NamedTuple):
    """For some spans, each phone's chance beside the rivals, and the number of the best rival.

    `misfit` is the log of how much likelier that rival is than any phone, or else 0.
    """

    chances: np.ndarray
    misfit: np.ndarray
    rivals: np.ndarray


@dataclass(frozen=True, eq=False)
class PriorScores:
    """The prior's view of some phones. A row of probabilities has `STATES` columns for each.

    `states` embed the states of the language's sounds. `released` and `closed` share each of those
    among the columns, for a stop that is and is not yet released. A phone whose sound is unknown
    gets nothing. `trust` says, for each phone, how far the user's model knows it, and `share` how
    much the prior counts beside that model. `rival_states` embed the `rival_sounds`.
    `labels_misfit` is the mean misfit of the user's own labels, whose letters may not be IPA's.
    """

    network: PriorNetwork
    credit: str
    states: np.ndarray
    released: np.ndarray
    closed: np.ndarray
    trust: np.ndarray
    share: float
    rival_states: np.ndarray
    rival_sounds: tuple[str, ...] = ()
    labels_misfit: float = 0.0

    @classmethod
    def of(
        cls, prior: Prior, phones: Sequence[str], sounds: Mapping[str, str], apart: bool = False
    ) -> Self:
        """The scores before any label. `sounds` has the IPA of the `phones`, where known.

        A stop's closure is labelled `apart` from its release if the symbols are TIMIT's, too.
        """
        spoken = {phone: sounds[phone] for phone in phones if phone in sounds}
        apart = apart or marks_closures(phones)
        closures = {
            p: s.replace(_UNRELEASED, "") for p, s in spoken.items() if apart and _UNRELEASED in s
        }
        distinct = [PAUSE, *sorted({closures.get(p, s) for p, s in spoken.items()})]
        silences = [is_silence(phone) for phone in phones]
        released, closed = np.zeros((2, len(distinct), STATES, len(phones), STATES), np.float32)
        for row, sound in enumerate(distinct):
            own = silences if sound == PAUSE else [spoken.get(phone) == sound for phone in phones]
            if apart and sound != PAUSE and broad_class(sound) in ("stop", "affricate"):
                # The release is a phone of its own, which may start in any state of the whole stop.
                stop = articulations(sound)[0].letter
                closure = [closures.get(phone) == stop for phone in phones]
                released[row] = _shares(own)[:, None] / STATES
                closed[row] = _shares(closure if any(closure) else silences)[:, None] / STATES
            else:
                released[row] = closed[row] = _shares(own)[:, None] * np.eye(STATES)[:, None]
        rivals = tuple(sound for sound in COMMON_SOUNDS.split() if sound not in distinct)
        states = prior.network.embed_states(feature_matrix([*distinct, *rivals], prior.features))
        marks = [0, *map(_marks, [*distinct[1:], *rivals])]
        states[:, -1] -= MARKEDNESS * np.repeat(marks, STATES)
        states, rival_states = np.split(states, [STATES * len(distinct)])
        released, closed = (each.reshape(len(states), -1) for each in (released, closed))
        trust = np.zeros(len(phones))
        return cls(
            prior.network, prior.credit, states, released, closed, trust, 1.0, rival_states, rivals
        )

    @property
    def is_silence(self) -> np.ndarray:
        """Which phones are names of silence."""
        return self.released[0, ::STATES] > 0

    def beside(self, counts: np.ndarray) -> Self:
        """Weigh the prior against a model that learned from this many tokens of each phone."""
        share = LAST_SHARE + (FIRST_SHARE - LAST_SHARE) / (1 + float(counts.sum()) / HALFWAY_AT)
        return replace(self, trust=counts / (counts + TRUSTED_AT), share=share)

    def probabilities(self, embedded: np.ndarray) -> np.ndarray:
        """``(frames, phones, STATES)``, from rows of `embedding`."""
        return self._of_phones(embedded, _softmax(embedded, self.states))

    def fit(self, embedded: np.ndarray, spans: np.ndarray) -> Fit:
        """How well the phones fit each ``(start, stop)`` of the rows, beside their rivals."""
        chances = _softmax(embedded, np.vstack([self.states, self.rival_states]))
        phones = self._of_phones(embedded, chances[:, : len(self.states)]).sum(axis=2)
        sounds = part_means(chances.reshape(len(chances), -1, STATES).sum(axis=2), spans)[:, 0]
        own, rivals = np.split(sounds + 1e-9, [len(self.states) // STATES], axis=1)
        best = np.column_stack([rivals, own.max(axis=1)])
        misfit = np.log(best.max(axis=1) / best[:, -1])
        return Fit(part_means(phones, spans)[:, 0], misfit, best.argmax(axis=1))

    def _of_phones(self, embedded: np.ndarray, chances: np.ndarray) -> np.ndarray:
        is_closed = special.expit(embedded[:, -1:])
        mixed = (chances * is_closed) @ self.closed + (chances * (1 - is_closed)) @ self.released
        return mixed.reshape(len(embedded), -1, STATES)

    def completed(self, own: np.ndarray, prior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Both models' probabilities, ``(rows, phones, states)``, each with the other's phones.

        The user's model would give a phone that it has never seen to one that it knows. So it only
        shares out the probability that the prior gives to the phones that it knows.
        """

        def total(values: np.ndarray) -> np.ndarray:
            return values.sum(axis=(1, 2), keepdims=True)

        has_sound = (self.released + self.closed).reshape(-1, len(self.trust), STATES).any((0, 2))
        trust = np.where(has_sound, self.trust, 1).astype(np.float32)[:, None]
        unnamed = own * ~has_sound[:, None] / (total(own) + 1e-9)
        prior = prior * (1 - total(unnamed)) + unnamed
        scale = total(trust * prior) / (total(trust * own) + 1e-9)
        return trust * own * scale + (1 - trust) * prior, prior


def embedding(network: PriorNetwork, frames: Frames) -> Rows:
    """The prior's embedding of each of the Whisper `frames`. It is kept in the cache."""
    embed = partial(network.embed_frames, step=STRIDE)
    return frames.derived(network.key, embed, network.embed.shape[1], REACH * STRIDE)


_UNRELEASED = "\u031a"


def _softmax(embedded: np.ndarray, states: np.ndarray) -> np.ndarray:
    return special.softmax(embedded[:, :-1] @ states[:, :-1].T + states[:, -1], axis=1)


def _marks(sound: str) -> int:
    letters = articulations(sound)
    added = (each.marks - articulations(each.letter)[0].marks for each in letters)
    return len(letters) - 1 + sum(map(len, added))


def _shares(members: Sequence[bool]) -> np.ndarray:
    return np.array(members, np.float32) / max(sum(members), 1)
