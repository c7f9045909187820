"""Aligning a corpus's transcripts, with a model that is learned from that corpus as it goes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from speechmani.base import UNKNOWN, Segment, blocks, map_workers
from speechmani.corpus import Problem, Recording, SpeltUtterance, Transcripts, around_middle
from speechmani.features import Frames
from speechmani.phones._passages import Passages, enumerate_frames
from speechmani.phones._speech_activity import non_speech
from speechmani.phones.align._alignment import Alignment, gathered
from speechmani.phones.align._gaussians import StateStatistics
from speechmani.phones.align._lattice import (
    FIRST_PHONE_UNIT,
    OTHER_UNIT,
    PAUSE_UNIT,
    Lattice,
    Variants,
    fewest_frames,
    word_lattice,
)
from speechmani.phones.align._long_utterances import LONGEST_PIECE_FRAMES, pieces
from speechmani.phones.align._model import AcousticModel
from speechmani.phones.align._observations import Observations, Observer, unit_of
from speechmani.phones.align._placing import PlacedWords, placed
from speechmani.phones.boundaries._sound_classes import ANY_CLASS, PAUSE_CLASS, phone_classes
from speechmani.phones.decode._states import STATES
from speechmani.phones.prior._prior import Prior

MOST_TRAINING_FRAMES = 150_000
_MOST_LABELLED_FRAMES = 60_000
_FIRST_SEARCH_FRAMES = 30_000
"""The first search of a long utterance only trains the model for the second."""
_FEWEST_SWAPS, _MOST_SWAPS = 4, 60
_GOOD_MISFIT, _LEAST_WINS = -0.5, 0.8
"""On development data, wrong transcripts won at most 70% of swaps, and right ones at least 83%."""


@dataclass(frozen=True, eq=False)
class _Piece:
    """One `passage` of an `utterance`, with its `words` and their `numbers` in the utterance."""

    utterance: SpeltUtterance
    passage: Passages
    numbers: Sequence[int]
    words: Sequence[Variants]

    def __len__(self) -> int:
        return int(self.passage.lengths[0])

    def prepared(self, observe: Observer) -> tuple[Observations, Lattice]:
        return observe(self.passage)[slice(*self.passage.places[0])], word_lattice(self.words)


def align_transcripts(
    frames: Frames,
    recordings: Sequence[Recording],
    transcripts: Transcripts,
    prior: Prior | None,
    seed: int = 0,
) -> Alignment:
    """Find the times of every word and phone in recordings that have one speaker each.

    Phones that a person has labelled help the model, and those that were checked stay as they are.
    """
    phones = sorted({p for word in transcripts.words for each in word.variants for p in each})
    units = {phone: unit for unit, phone in enumerate(phones, start=FIRST_PHONE_UNIT)}
    said = [transcripts.utterances.get(each.name, ()) for each in recordings]
    quiet = [non_speech(frames, r) if own else [] for r, own in zip(recordings, said, strict=True)]
    passages, whole, problems = Passages.of(frames, recordings, said), [], []
    for number, utterance in enumerate(utterance for own in said for utterance in own):
        words = [[[units[p] for p in each] for each in word.variants] for word in utterance.words]
        piece = _Piece(utterance, passages[number : number + 1], range(len(words)), words)
        within = int(passages.recording[number])
        if fault := _fault(piece, quiet[within]):
            offset_s = recordings[within].offset_s or 0
            place = f"from {offset_s + utterance.start:g} to {offset_s + utterance.end:g} s"
            message = f"{place}, {fault}, so it is not aligned. Check that it belongs here."
            problems.append(Problem(recordings[within].file, message))
        else:
            whole.append(piece)
    classes = np.vstack([[PAUSE_CLASS] * STATES, [ANY_CLASS] * STATES, phone_classes(phones)])
    model = AcousticModel(Observer.of(frames, recordings, quiet, units, prior), classes)
    known = list(_labelled(model, frames, recordings, units, seed))
    found, are_all_wrong = _aligned(model, whole, known, phones, seed) if whole else ([], False)
    credit = prior.credit if prior and prior.boundary_network else ""
    utterances = [(int(each.passage.recording[0]), each.utterance) for each in whole]
    alignment = gathered(recordings, utterances, found, are_all_wrong)
    return replace(alignment, problems=tuple(problems), credit=credit)


def _fault(piece: _Piece, quiet: Sequence[Segment]) -> str | None:
    if fewest_frames(piece.words) > len(piece):
        return "the transcript has more phones than the time can hold at 30 ms each"
    said, around = piece.utterance, around_middle(quiet, piece.utterance)
    if around and around.start <= said.start and said.end <= around.end and any(piece.words):
        return "there is a transcript but no speech was heard"
    return None


def _aligned(
    model: AcousticModel,
    whole: Sequence[_Piece],
    known: Sequence[StateStatistics],
    phones: Sequence[str],
    seed: int,
) -> tuple[list[PlacedWords], bool]:
    """The pieces, and whether most are wrong. Long utterances are searched twice."""
    is_long = max(map(len, whole)) > LONGEST_PIECE_FRAMES
    for most_frames in (_FIRST_SEARCH_FRAMES, np.inf) if is_long else (np.inf,):
        cut = partial(_cut, replace(model, shares={}), most_frames)
        parts = [part for found in map_workers(cut, whole, "Finding the words") for part in found]
        parts = [parts[n] for n in np.random.default_rng(seed).permutation(len(parts))]
        before = np.cumsum([0, *map(len, parts)])[:-1]
        taught = parts[: int((before < MOST_TRAINING_FRAMES).sum())]
        prepare = partial(_Piece.prepared, observe=model.observe)
        if prepared := list(map_workers(prepare, taught, "Reading the frames")):
            model = model.trained(prepared, known)
    tasks = [(n, part, prepared[n] if n < len(prepared) else None) for n, part in enumerate(parts)]
    place = partial(_place, model, phones)
    found = list(map_workers(place, tasks, "Aligning"))
    # Noisy talk fits its right transcript badly too, but better than it fits another.
    swaps = _swapped(parts[:_MOST_SWAPS])
    if len(swaps) < _FEWEST_SWAPS or np.median([each.misfit for each in found]) < _GOOD_MISFIT:
        return found, False
    wins = [found[task[0]].misfit < place(task).misfit for task in swaps]
    return found, bool(np.mean(wins) < _LEAST_WINS)


def _swapped(parts: Sequence[_Piece]) -> list[tuple[int, _Piece, None]]:
    """Each numbered piece with the words of the next shorter one, if those are other words."""
    ranked = sorted(enumerate(parts), key=lambda pair: fewest_frames(pair[1].words))
    return [
        (number, replace(other, passage=own.passage, utterance=said), None)
        for (_, other), (number, own) in pairwise(ranked)
        for said in [replace(own.utterance, words=other.utterance.words)]
        if other.words != own.words
    ]


def _cut(model: AcousticModel, most_frames: float, whole: _Piece) -> list[_Piece]:
    if len(whole) <= LONGEST_PIECE_FRAMES:
        return [whole]
    return [
        _Piece(whole.utterance, whole.passage.part(rows), kept, [whole.words[n] for n in kept])
        for rows, kept in pieces(model, whole.passage, whole.words, most_frames)
    ]


def _place(
    model: AcousticModel,
    phones: Sequence[str],
    task: tuple[int, _Piece, tuple[Observations, Lattice] | None],
) -> PlacedWords:
    number, piece, prepared = task
    observed, lattice = prepared or piece.prepared(model.observe)
    found = model.align(observed, lattice, number)
    return placed(piece.utterance, piece.passage, piece.numbers, lattice, found, phones)


def _labelled(
    model: AcousticModel,
    frames: Frames,
    recordings: Sequence[Recording],
    units: Mapping[str, int],
    seed: int,
) -> Iterator[StateStatistics]:
    """The statistics of a sample of the trusted labels, if some are the transcripts' phones."""
    given = [
        [s for s in each.segments if s.is_trusted and s.label != UNKNOWN] for each in recordings
    ]
    found = np.array([unit_of(s.label, units) for each in given for s in each], int)
    if not (found >= FIRST_PHONE_UNIT).any():
        return
    tokens = Passages.of(frames, recordings, given)
    order = np.random.default_rng(seed).permutation(np.flatnonzero(found != OTHER_UNIT))
    order = order[tokens.lengths[order].cumsum() <= _MOST_LABELLED_FRAMES]
    for kept in (order[rows] for rows in blocks(len(order), 500)):
        token, offset = enumerate_frames(tokens.lengths[kept])
        states = STATES * offset // tokens.lengths[kept][token] * (found[kept][token] != PAUSE_UNIT)
        shares = np.eye(model.classes.size, dtype=np.float32)[STATES * found[kept][token] + states]
        vectors = model.observe.vectors(tokens[kept])[tokens[kept].places[token, 0] + offset]
        yield StateStatistics.of(vectors, shares)
