"""Aligning a corpus's transcripts, with a model that is learned from that corpus as it goes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from speechmani.base import UNKNOWN, map_workers
from speechmani.corpus import (
    FileError,
    Problem,
    Recording,
    Transcripts,
    Turn,
    is_silence,
    read_blocks,
)
from speechmani.phones.align._alignment import Alignment, Placed, gathered, placed
from speechmani.phones.align._gaussians import Tally
from speechmani.phones.align._lattice import (
    FIRST_PHONE_UNIT,
    PAUSE_UNIT,
    STATES,
    Lattice,
    Variants,
    fewest_frames,
    word_lattice,
)
from speechmani.phones.align._listeners import Listener
from speechmani.phones.align._model import AcousticModel, Sound
from speechmani.phones.align._search import LONGEST_PIECE_FRAMES, pieces
from speechmani.phones.align._sound_classes import unit_classes
from speechmani.phones.align._spectra import SAMPLE_RATE, STEP_S, Voice, levelled, mel_bands

MOST_TRAINING_FRAMES = 150_000
_MOST_LABELLED_FRAMES = 60_000


@dataclass(frozen=True, eq=False)
class _Speech:
    """Some frames of a `turn`, from the recording's frame `first` on, and their words."""

    recording: str
    turn: Turn
    first: int
    bands: np.ndarray
    voice: Voice
    numbers: Sequence[int]
    words: Sequence[Variants]

    def part(self, rows: slice, kept: Sequence[int]) -> "_Speech":
        words = [self.words[n] for n in kept]
        return replace(
            self, first=self.first + rows.start, bands=self.bands[rows], numbers=kept, words=words
        )

    def prepared(self, listener: Listener) -> tuple[Sound, Lattice]:
        return Sound.of(self.bands, self.voice, listener), word_lattice(self.words)


def align_transcripts(
    recordings: Sequence[Recording], transcripts: Transcripts, listener: Listener, seed: int = 0
) -> Alignment:
    """Find the times of every word and phone. Any phones that the recordings have labelled help."""
    phones = sorted({p for word in transcripts.words for each in word.variants for p in each})
    units = {phone: unit for unit, phone in enumerate(phones, start=FIRST_PHONE_UNIT)}
    labelled = _labelled_sample(recordings, units)
    wanted = [r for r in recordings if r.name in transcripts.turns or r.name in labelled]
    spectra = dict(
        zip((r.name for r in wanted), map_workers(_bands, wanted, "Listening"), strict=True)
    )
    problems = [each for each in spectra.values() if isinstance(each, Problem)]
    bands = {name: each for name, each in spectra.items() if isinstance(each, np.ndarray)}
    wanted = [recording for recording in wanted if recording.name in bands]
    voices = _voices(wanted, transcripts, bands)
    turns = []
    for recording in wanted:
        for turn in transcripts.turns.get(recording.name, ()):
            rows, voice = _rows(turn), voices[turn.speaker or recording.speaker]
            words = [[[units[p] for p in each] for each in word.variants] for word in turn.words]
            speech = _Speech(
                recording.name,
                turn,
                rows.start,
                bands[recording.name][rows],
                voice,
                range(len(words)),
                words,
            )
            if fewest_frames(words) > len(speech.bands):
                problems.append(_too_many_phones(recording, turn))
            else:
                turns.append(speech)
    model = AcousticModel(unit_classes(phones))
    known = [
        _tally(r, units, Sound.of(bands[r.name], voices[r.speaker], listener), model.classes.size)
        for r in wanted
        if r.name in labelled
    ]
    found = list(_aligned(model, turns, known, listener, phones, seed)) if turns else []
    return gathered([(s.recording, s.turn) for s in turns], found, problems)


def _aligned(
    model: AcousticModel,
    turns: Sequence[_Speech],
    known: Sequence[Tally],
    listener: Listener,
    phones: Sequence[str],
    seed: int,
) -> Iterator[Placed]:
    """Long turns are searched again with each better model."""
    is_long = any(len(turn.bands) > LONGEST_PIECE_FRAMES for turn in turns)
    for _ in range(2 if is_long else 1):
        cut = partial(_cut, replace(model, shares={}), listener)
        parts = [part for found in map_workers(cut, turns, "Finding the words") for part in found]
        parts = [parts[n] for n in np.random.default_rng(seed).permutation(len(parts))]
        before = np.cumsum([0, *(len(part.bands) for part in parts)])[:-1]
        taught = parts[: int((before < MOST_TRAINING_FRAMES).sum())]
        prepared = list(
            map_workers(partial(_Speech.prepared, listener=listener), taught, "Listening")
        )
        if prepared:
            model = replace(model, shares={}).trained(prepared, known)
    tasks = [(n, part, prepared[n] if n < len(prepared) else None) for n, part in enumerate(parts)]
    return map_workers(partial(_place, model, listener, phones), tasks, "Aligning")


def _cut(model: AcousticModel, listener: Listener, turn: _Speech) -> list[_Speech]:
    def scores(rows: slice) -> np.ndarray:
        return model.scores(Sound.of(turn.bands[rows], turn.voice, listener))

    if len(turn.bands) <= LONGEST_PIECE_FRAMES:
        return [turn]
    return [turn.part(*piece) for piece in pieces(scores, len(turn.bands), turn.words)]


def _place(
    model: AcousticModel,
    listener: Listener,
    phones: Sequence[str],
    task: tuple[int, _Speech, tuple[Sound, Lattice] | None],
) -> Placed:
    number, speech, prepared = task
    reading = model.read(*(prepared or speech.prepared(listener)), number)
    return placed(speech.recording, speech.turn, speech.first, speech.numbers, reading, phones)


def _bands(recording: Recording) -> np.ndarray | Problem:
    try:
        return levelled(mel_bands(read_blocks(recording, SAMPLE_RATE)))
    except FileError as error:
        return Problem(recording.name, error.args[1])


def _rows(turn: Turn) -> slice:
    return slice(round(turn.start / STEP_S), round(turn.end / STEP_S))


def _voices(
    recordings: Sequence[Recording], transcripts: Transcripts, bands: Mapping[str, np.ndarray]
) -> dict[str, Voice]:
    stretches = defaultdict(list)
    for recording in recordings:
        stretches[recording.speaker].append(whole := bands[recording.name])
        for turn in (each for each in transcripts.turns.get(recording.name, ()) if each.speaker):
            stretches[turn.speaker].append(part if len(part := whole[_rows(turn)]) else whole)
    return {speaker: Voice.of(found) for speaker, found in stretches.items()}


def _labelled_sample(recordings: Sequence[Recording], units: Mapping[str, int]) -> set[str]:
    """Some minutes of the short recordings that have labels of the transcripts' phones."""
    names, frames = set(), 0.0
    for each in recordings:
        is_room = frames + each.duration_s / STEP_S <= _MOST_LABELLED_FRAMES
        if is_room and any(segment.label in units for segment in each.segments):
            names.add(each.name)
            frames += each.duration_s / STEP_S
    return names


def _tally(recording: Recording, units: Mapping[str, int], sound: Sound, width: int) -> Tally:
    shares = np.zeros((len(sound.cepstra), width), np.float32)
    for s in (segment for segment in recording.segments if segment.label != UNKNOWN):
        unit = units.get(s.label, PAUSE_UNIT if is_silence(s.label) else None)
        rows = np.arange(round(s.start / STEP_S), min(round(s.end / STEP_S), len(shares)))
        if unit is not None:
            states = STATES * np.arange(len(rows)) // max(len(rows), 1) * (unit != PAUSE_UNIT)
            shares[rows, STATES * unit + states] = 1
    return Tally.of(sound.cepstra, shares)


def _too_many_phones(recording: Recording, turn: Turn) -> Problem:
    return Problem(
        recording.name,
        f"from {turn.start:g} to {turn.end:g} s, the transcript has more phones than the time can "
        "hold at 30 ms each, so it is not aligned. Check that it belongs to this stretch.",
    )
