"""Giving a turn, or all of a speaker's turns, to another speaker."""

from collections.abc import Callable
from dataclasses import replace

from speechmani.base import Segment
from speechmani.corpus._annotation import Annotation, TierKey
from speechmani.corpus._intervals import around_middle
from speechmani.corpus._overlaying import overlaid


def with_turn_given(annotation: Annotation, turn: Segment, speaker: str) -> Annotation:
    """The turn becomes the `speaker`'s, with all that it holds, and counts as checked.

    An empty turn stays behind, so that no later run gives that time to the old speaker again.

    >>> turn = Segment(0, 2, "Ann", 0.6, speaker="Ann")
    >>> talk = Annotation.from_tiers({("Ann", "turns"): [turn], ("Ann", "words"): [turn]})
    >>> given = with_turn_given(talk, turn, "Carl")
    >>> {turn.speaker: turn.label for turn in given.turns}, given.words[0].speaker
    ({'Carl': 'Carl', 'Ann': ''}, 'Carl')
    """
    checked = Segment(turn.start, turn.end, speaker, source="checked")
    tiers = {TierKey(turn.speaker, "turns"): [replace(checked, label="")]}
    tiers[TierKey(speaker, "turns")] = [checked]
    moved = _moved(annotation, turn.speaker, speaker, lambda item: around_middle([turn], item))
    return overlaid(moved, Annotation.from_tiers(tiers))


def with_speaker_renamed(annotation: Annotation, old: str, new: str) -> Annotation:
    """All of the `old` speaker's items become the `new` one's, who may already have some.

    Naming a voice does not vouch for all its turns. So unless one is checked, only the surest
    becomes so, which is enough for a later run to know the voice.
    """
    if old == new:
        return annotation
    for speaker in (old, new):
        turns = [turn for turn in annotation.of(speaker).turns if turn.label]
        if turns and not any(turn.is_trusted for turn in turns):
            surest = max(turns, key=lambda t: t.duration_s * (t.confidence or 1) ** 4)
            annotation = with_turn_given(annotation, surest, speaker)
    return with_speaker_replaced(annotation, old, new)


def with_speaker_replaced(annotation: Annotation, old: str, new: str) -> Annotation:
    """The same, where the user has not heard the voice: every guess stays a guess."""
    return _moved(annotation, old, new, lambda item: item.label or item not in annotation.turns)


def _moved(
    annotation: Annotation, old: str, new: str, is_chosen: Callable[[Segment], object]
) -> Annotation:
    """The corpus will give its own items again, so moving one of those is a correction."""
    if old == new:
        return annotation
    leaving = annotation.of(old).where(is_chosen)
    blanks = leaving.where(lambda item: item.source == "given").mapped(
        lambda item: replace(item, label="", source="checked")
    )
    arriving = leaving.mapped(
        lambda s: replace(s, speaker=new, source="checked" if s.source == "given" else s.source)
    )
    turns = tuple(replace(turn, label=new) for turn in arriving.turns if turn.label)
    gone = set(leaving)
    staying = annotation.where(lambda item: item not in gone)
    checked = staying.of(new).where(lambda item: item.label and item.source == "checked")
    arriving = replace(arriving, turns=turns)
    return overlaid(staying, blanks, arriving, checked, arriving.where(lambda s: s.is_trusted))
