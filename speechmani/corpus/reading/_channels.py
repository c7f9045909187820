"""Two speakers on two channels, each with a tier: hearing only the one whose tier is read."""

from dataclasses import replace

import numpy as np

from speechmani.corpus._labels import is_silence
from speechmani.corpus._problems import Note, quoted
from speechmani.corpus._records import Recording, Tier
from speechmani.corpus.audio._samples import channel_powers

_CLEARLY_LOUDER = 4.0
_MOST_TOKENS = 40


def on_own_channel(recording: Recording, own: Tier, note: Note) -> Recording:
    """Choose a channel if this tier's speech is on one, and another tier's on another."""
    if recording.channel or len(recording.tiers) < 2 or not (mine := _channel(recording, own)):
        return recording
    for other in recording.tiers:
        if (theirs := _channel(recording, other)) not in (None, mine):
            note(
                f"tier {quoted(own.name)} is spoken on channel {mine}, so only that channel is "
                f"used. For the other speaker, run again into another folder with --channel "
                f"{theirs} and their phone tier as --tier."
            )
            return replace(recording, channel=mine)
    return recording


def _channel(recording: Recording, tier: Tier) -> int | None:
    spoken = [(s.start, s.end) for s in tier.segments if not is_silence(s.label.strip())]
    powers = channel_powers(recording, spoken[:: 1 + len(spoken) // _MOST_TOKENS])
    if len(powers) < 2 or powers.max() <= _CLEARLY_LOUDER * np.sort(powers)[-2]:
        return None
    return int(powers.argmax()) + 1
