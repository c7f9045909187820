"""Conversations of a woman and a man from the TIMIT sample, whose turns and phones are known."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from speechmani.base import Segment
from speechmani.corpus import Recording, read_corpus, read_samples, write_audio

RATE = 16_000
PEOPLE = {"Ann": "dr1-fvmh0", "Carl": "dr1-mcpm0", "Dora": "dr4-falr0"}


@dataclass
class Talk:
    """`samples` has a channel for each speaker. A turn's label is what is said in it."""

    samples: np.ndarray
    turns: list[Segment]
    phones: list[Segment]
    folder: TemporaryDirectory = field(default_factory=TemporaryDirectory)

    def recording(self, name="talk.wav"):
        """From a file, so that tests share its analysis through the cache."""
        write_audio(path := Path(self.folder.name, name), self.samples.sum(axis=1), RATE)
        return Recording(name, path, "talk", len(self.samples) / RATE, RATE)

    def speaker_at(self, time):
        return next((turn.speaker for turn in self.turns if turn.start <= time < turn.end), None)

    def shares(self, turns):
        """For each found name, the true speaker who says most of it, and their share."""
        heard = {}
        for turn in (turn for turn in turns if turn.label):
            times = np.arange(turn.start, turn.end, 0.02)
            heard.setdefault(turn.speaker, []).extend(filter(None, map(self.speaker_at, times)))
        best = {name: max(set(own), key=own.count) for name, own in heard.items()}
        return {n: (who, heard[n].count(who) / len(heard[n])) for n, who in best.items()}


def talk(timit, names, sentences, gap_s=0.3):
    said = {name: read_corpus(timit / PEOPLE[name]).recordings for name in names}
    samples, turns, phones, at = np.zeros((90 * RATE, len(names))), [], [], 0.5
    for number in sentences:
        for channel, name in enumerate(names):
            sentence = said[name][number]
            spoken = sentence.segments[1:-1]
            sound = read_samples(sentence, first := spoken[0].start, spoken[-1].end, RATE)
            samples[round(at * RATE) :][: len(sound), channel] = 0.05 * sound / sound.std()
            text = " ".join(sentence.path.with_suffix(".txt").read_text("ascii").split()[2:])
            turns.append(Segment(at, at + len(sound) / RATE, text, speaker=name))
            phones += (
                replace(s, start=s.start - first + at, end=s.end - first + at, speaker=name)
                for s in spoken
            )
            at = round(turns[-1].end + gap_s, 2)
    samples = samples[: round((at + 1) * RATE)]
    return Talk(samples + np.random.default_rng(0).normal(0, 1e-4, samples.shape), turns, phones)
