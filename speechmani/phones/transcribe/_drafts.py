"""A path through the graph as words and phones, with the cues to how sure each one is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Self

import numpy as np
from scipy import special

from speechmani.base import Segment
from speechmani.corpus import Annotation
from speechmani.phones._logistic import fit_logistic
from speechmani.phones.search._beam_search import BestPath
from speechmani.phones.transcribe._ctc import occupancy
from speechmani.phones.transcribe._errors import right_words
from speechmani.phones.transcribe._inputs import STEP_S
from speechmani.phones.transcribe._language_model import SPACE
from speechmani.phones.transcribe._letters import split_tone
from speechmani.phones.transcribe._orthography import Orthography
from speechmani.phones.transcribe._utterances import Utterance

WORD_CUES = ("constant", "misfit", "utterance's misfit", "is known", "length")
PHONE_CUES = ("constant", "margin", "chance", "word's misfit")
_PRECISION = 3.0
_LONGEST_PHONE_ROWS = 8


@dataclass(frozen=True, eq=False)
class Draft:
    """The `words` and `phones` of an utterance at rough times, each with a row of cues."""

    utterance: Utterance
    columns: np.ndarray
    words: Sequence[Segment]
    phones: Sequence[Segment]
    word_cues: np.ndarray
    phone_cues: np.ndarray

    @classmethod
    def of(
        cls, utterance: Utterance, scores: np.ndarray, path: BestPath, orthography: Orthography
    ) -> Self:
        columns = orthography.columns[path.outputs]
        shares = occupancy(np.exp(scores), columns)[0]
        # What each frame adds to the cost of the units, summed over all their timings.
        costs = (special.xlogy(shares, shares) - shares * scores).sum(axis=1).clip(0)
        overall = np.log(0.02 + costs.sum() / max(len(columns), 1))
        stops = np.minimum(path.edges[1:], path.edges[:-1] + _LONGEST_PHONE_ROWS)
        times = utterance.start + STEP_S * np.column_stack([path.edges[:-1], stops])
        times = np.minimum(times, utterance.end).round(6).tolist()
        words, phones, word_cues, phone_cues = [], [], [], []
        for _, group in groupby(range(len(columns)), lambda at: columns[at] == SPACE):
            run = list(group)
            word = Segment(
                times[run[0]][0], times[run[-1]][1], orthography.written(path.outputs[run])
            )
            middle = (word.start + word.end) / 2
            if not word.label or any(s.start <= middle < s.end for s in utterance.recording.ceded):
                continue
            rows = slice(path.edges[max(run[0] - 1, 0)], path.edges[run[-1] + 1] + 2)
            misfit = np.log(0.1 + costs[rows].sum())
            words.append(word)
            word_cues.append([1, misfit, overall, orthography.knows(word.label), np.log(len(run))])
            for place, phone in orthography.phones_of(path.outputs[run]).items():
                at = run[place]
                peak = scores[path.edges[at] : stops[at]].max(axis=0)
                rival = _rival(peak, columns[at])
                own, margin = peak[columns[at]], peak[columns[at]] - peak[rival]
                phones.append(
                    Segment(times[at][0], times[at][1], phone, runner_up=orthography.phones[rival])
                )
                phone_cues.append([1, np.arcsinh(margin), -np.log(0.02 - own), misfit])
        for_words = np.reshape(word_cues, (-1, len(WORD_CUES)))
        for_phones = np.reshape(phone_cues, (-1, len(PHONE_CUES)))
        return cls(utterance, columns, words, phones, for_words, for_phones)

    @property
    def text(self) -> str:
        return " ".join(word.label for word in self.words)


def _rival(scores: np.ndarray, column: int) -> int:
    """The best of the other phones."""
    others = scores.copy()
    others[: SPACE + 1] = others[column] = -1e3
    return int(others.argmax())


@dataclass(frozen=True, eq=False)
class TextCalibration:
    """Logistic weights on the `WORD_CUES` and the `PHONE_CUES`."""

    words: np.ndarray
    phones: np.ndarray

    @classmethod
    def usual(cls, is_trained: bool) -> Self:
        """For a trained network or for the prior, as fitted on Mboshi's training sentences."""
        if is_trained:
            return cls(np.array([-2.2, -1.1, -0.8, 2.5, 0.75]), np.array([2.0, 0.0, 0.6, -0.5]))
        return cls(np.array([-1.5, -0.4, -0.2, 2.7, 0.1]), np.array([2.5, 0.7, 1.5, -0.1]))

    def fitted(self, drafts: Sequence[Draft], orthography: Orthography) -> Self:
        """From drafts of transcribed utterances. With few, these weights mostly stand."""
        if not drafts:
            return self
        are_words_right, are_phones_right = [], []
        for draft in drafts:
            said = [word for word in orthography.words(draft.utterance.text) if not word.is_noise]
            sounds = [split_tone(p)[0] for word in said for each in word.variants for p in each]
            heard = [split_tone(phone.label)[0] for phone in draft.phones]
            are_words_right += right_words([word.text for word in said], draft.text.split())
            are_phones_right += right_words(sounds, heard)
        word_cues = np.vstack([draft.word_cues for draft in drafts])
        phone_cues = np.vstack([draft.phone_cues for draft in drafts])
        return type(self)(
            fit_logistic(word_cues, np.array(are_words_right, float), self.words, _PRECISION),
            fit_logistic(phone_cues, np.array(are_phones_right, float), self.phones, _PRECISION),
        )

    def annotation(self, draft: Draft) -> Annotation:
        """An utterance's confidence is the share of its words that are expected to be right."""
        if not draft.words:
            return Annotation()
        words = _with_confidence(draft.words, draft.word_cues @ self.words)
        phones = _with_confidence(draft.phones, draft.phone_cues @ self.phones)
        confidence = float(np.mean([word.confidence or 0 for word in words]))
        whole = Segment(draft.utterance.start, draft.utterance.end, draft.text, confidence)
        return Annotation(utterances=(whole,), words=words, phones=phones)


@dataclass(frozen=True, eq=False)
class Confidence:
    """A network is surer, but no more often right, on audio whose drafts it has learned from.

    So the utterances whose `keys` are listed have a calibration of their own.
    """

    of_new: TextCalibration
    of_learned: TextCalibration
    keys: frozenset[str] = frozenset()

    def annotation(self, draft: Draft, key: str) -> Annotation:
        return (self.of_learned if key in self.keys else self.of_new).annotation(draft)


def _with_confidence(items: Sequence[Segment], odds: np.ndarray) -> tuple[Segment, ...]:
    chances = special.expit(odds).tolist()
    return tuple(replace(s, confidence=chance) for s, chance in zip(items, chances, strict=True))
