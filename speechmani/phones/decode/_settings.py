"""The numbers that give a model's arrays their meaning. A model's file carries them."""

from dataclasses import dataclass, field, replace
from typing import Self

from speechmani.phones.decode._boundaries import BoundaryCues
from speechmani.phones.decode._pooling import SpanPooling
from speechmani.phones.decode._states import States


@dataclass(frozen=True, kw_only=True)
class Decoding:
    """Weights and bonuses are on the scale of one frame's log evidence."""

    states: States = field(default_factory=States)
    boundary_cues: BoundaryCues = field(default_factory=BoundaryCues)
    pooling: SpanPooling = field(default_factory=SpanPooling)
    longest_passage: int = 1500
    """Longer unlabelled time is decoded in passages of at most this many frames."""
    boundary_weight: float = 2.5
    segment_bonus: float = 1.5
    piece_bonus: float = 4.5
    """The first pass is paid to cut too often, and the second chooses which cuts to keep."""
    repeat_cost: float = 3.0
    """What it costs for a phone to follow itself, as the two halves of a geminate may."""
    most_pieces: int = 4
    span_bonus: float = 0.75
    span_weight: float = 0.8
    span_offset: float = 1.4
    span_frames: int = 15
    """A segment's own score counts once for each of its frames, up to this many."""
    margin_scale: float = 0.5
    wide_margin: float = 4.0
    """A margin past this is compressed, because it is not that much safer."""
    usual_frames: int = 8
    refinement_weight: float = 0.5
    """Of the frames' evidence beside the boundary network, when the boundaries are placed."""

    @classmethod
    def for_whisper(cls) -> Self:
        """Its frames show boundaries themselves, and are too smooth to cut often by mistake."""
        return cls(boundary_weight=0.8, piece_bonus=6.0, span_bonus=3.0)

    def paced(self, typical_frames: float) -> Self:
        """In slow speech a part of a phone could pass for another phone, so cuts cost more."""
        slowness = min(max(typical_frames - self.usual_frames - 1, 0), 7)
        return replace(self, span_bonus=self.span_bonus - slowness)
