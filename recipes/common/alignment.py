"""What the recipes on alignment share: corpora with transcripts and no times, and the errors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soundfile
from rapidfuzz.distance import Levenshtein

from speechmani import Segment
from speechmani.corpus import Recording, is_silence, read_annotation, read_corpus, read_samples
from speechmani.corpus.tables._phone_map import TIMIT39

RATE = 16_000
_RELEASES = {"bcl": "b", "dcl": "d jh", "gcl": "g", "kcl": "k", "pcl": "p", "tcl": "t ch"}


@dataclass(frozen=True)
class Spoken:
    """A recording, and the true phones of each of its words."""

    recording: Recording
    words: Sequence[Sequence[Segment]]

    @property
    def phones(self) -> list[Segment]:
        return [phone for word in self.words for phone in word]


def timit_words(folder: Path) -> list[Spoken]:
    """Without q, with each closure joined to its release, folded, and grouped by the word file."""
    found = []
    for recording in read_corpus(folder).recordings:
        phones: list[Segment] = []
        for s in recording.segments:
            if phones and s.label in _RELEASES.get(phones[-1].label, "").split():
                s = replace(s, start=phones.pop().start)
            phones.append(s)
        names = (
            s.label[0] if s.label in _RELEASES else TIMIT39.get(s.label, s.label) for s in phones
        )
        phones = [
            replace(s, label=n) for s, n in zip(phones, names, strict=True) if not is_silence(n)
        ]
        [tier] = read_annotation(recording.path.with_suffix(".wrd"), recording=recording)
        starts = [word.start for word in tier.segments]
        numbers = np.searchsorted(starts, [(s.start + s.end) / 2 for s in phones])
        words = [
            [s for s, n in zip(phones, numbers, strict=True) if n == k]
            for k in sorted(set(numbers))
        ]
        found.append(Spoken(recording, words))
    return found


def word_list(folder: Path) -> list[Spoken]:
    recordings = (each for each in read_corpus(folder).recordings if each.segments)
    return [Spoken(r, [[s for s in r.segments if not is_silence(s.label)]]) for r in recordings]


def write_transcribed(folder: Path, corpus: Sequence[Spoken]) -> Path:
    """Write each recording with a .txt beside it, and give the dictionary of their words."""
    names: dict[tuple[str, ...], str] = {}
    for each in corpus:
        said = [tuple(phone.label for phone in word) for word in each.words]
        text = " ".join(names.setdefault(word, f"w{len(names)}") for word in said)
        (path := (folder / each.recording.name).with_suffix(".wav")).parent.mkdir(
            parents=True, exist_ok=True
        )
        soundfile.write(path, read_samples(each.recording, 0, np.inf, RATE), RATE)
        path.with_suffix(".txt").write_text(text, "utf-8")
    return write_dictionary(
        folder.with_suffix(".dict"), {name: word for word, name in names.items()}
    )


def write_dictionary(path: Path, entries: Mapping[str, Sequence[str]]) -> Path:
    path.write_text("".join(f"{w}\t{' '.join(phones)}\n" for w, phones in entries.items()), "utf-8")
    return path


def errors_ms(truth: Sequence[Segment], found: Sequence[Segment]) -> np.ndarray:
    """The errors of each true segment's start and end, or NaN if it has no counterpart."""
    errors = np.full((len(truth), 2), np.nan)
    labels = ([s.label.lower() for s in each] for each in (truth, found))
    for block in Levenshtein.opcodes(*labels).as_matching_blocks():
        for n in range(block.size):
            true, ours = truth[block.a + n], found[block.b + n]
            errors[block.a + n] = ours.start - true.start, ours.end - true.end
    return 1000 * errors


def within_20_ms(errors: np.ndarray) -> float:
    return 100 * float(np.mean(np.abs(errors) <= 20))
