"""Finding the channel of each speaker who has a microphone of their own."""

from dataclasses import replace

import numpy as np

from speechmani.base import PAUSE, Segment
from speechmani.corpus._intervals import overlay, runs
from speechmani.corpus._records import Recording
from speechmani.corpus.audio._samples import channel_powers

_CLEARLY_LOUDER = 4.0
_MOST_STRETCHES = 40


def with_channels(recording: Recording) -> Recording:
    speakers = {turn.speaker for turn in recording.turns}
    if recording.channel or len(speakers) < 2:
        return recording
    channels = {speaker: _channel(recording, speaker) for speaker in speakers}
    turns = (replace(turn, channel=channels[turn.speaker]) for turn in recording.turns)
    return replace(recording, turns=tuple(turns))


def _channel(recording: Recording, speaker: str) -> int | None:
    """The channel that is clearly the loudest while this speaker talks alone."""
    own = [Segment(t.start, t.end, PAUSE) for t in recording.turns if t.speaker == speaker]
    others = runs(turn for turn in recording.turns if turn.speaker != speaker)
    talk = overlay(own, [Segment(start, end, "other") for start, end in others])
    alone = [(s.start, s.end) for s in talk if s.label == PAUSE and s.duration_s > 0.1]
    powers = channel_powers(recording, alone[:: 1 + len(alone) // _MOST_STRETCHES])
    if len(powers) < 2 or powers.max() <= _CLEARLY_LOUDER * np.sort(powers)[-2]:
        return None
    return int(powers.argmax()) + 1
