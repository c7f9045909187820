"""The public corpora as the recipes use them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from speechmani.base import UNKNOWN, Segment
from speechmani.corpus import Recording, read_corpus


@dataclass(frozen=True)
class Fold:
    train: tuple[Recording, ...]
    test: tuple[Recording, ...]


def hillenbrand_tokens(folder: Path) -> tuple[Recording, ...]:
    """Hillenbrand's 1,668 recordings, each with its speaker and one segment: the labelled vowel."""
    times = (next(folder.rglob("timedata.dat"), None) or folder / "timedata.dat").read_text("ascii")
    vowels = {
        stem: Segment(float(start_ms) / 1000, float(end_ms) / 1000, stem[3:])
        for stem, start_ms, end_ms in re.findall(r"^([mwbg]\d\d\w\w) +(\S+) +(\S+)", times, re.M)
    }
    corpus = read_corpus(folder, speaker_pattern=r"([mwbg]\d\d)\w\w\.")
    return tuple(
        replace(recording, segments=(vowels[recording.path.stem],), tokens_only=True)
        for recording in corpus.recordings
        if recording.path.stem in vowels
    )


def timit_recordings(folder: Path) -> tuple[Recording, ...]:
    """TIMIT or its sample in 39 phones, without the two sentences that every speaker reads."""
    recordings = read_corpus(folder, phone_map="timit39").recordings
    return tuple(r for r in recordings if r.path.stem.lower() not in {"sa1", "sa2"})


def timit_folds(recordings: Sequence[Recording]) -> list[Fold]:
    """Four folds of the sample. Each tests on the speakers of two consecutive dialect regions."""
    pairs = [(int(re.findall(r"dr(\d)", r.name.lower())[0]) - 1) // 2 for r in recordings]
    return [
        Fold(
            train=tuple(r for r, pair in zip(recordings, pairs, strict=True) if pair != held_out),
            test=tuple(r for r, pair in zip(recordings, pairs, strict=True) if pair == held_out),
        )
        for held_out in range(4)
    ]


def unlabelled(recording: Recording) -> Recording:
    """The recording with neither labels nor boundaries."""
    return replace(recording, segments=(), tiers=())


def boundaries_only(recording: Recording) -> Recording:
    """The recording with its tokens' boundaries, and without their labels."""
    tokens = tuple(Segment(s.start, s.end, UNKNOWN) for s in recording.segments)
    return replace(recording, segments=tokens, tokens_only=True, tiers=())
