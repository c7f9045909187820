"""Writing Praat's TextGrid."""

from collections.abc import Iterator, Sequence

from speechmani.corpus._intervals import filled, lanes
from speechmani.corpus._problems import Note
from speechmani.corpus._records import Tier


def format_textgrid(tiers: Sequence[Tier], duration_s: float | None, note: Note) -> str:
    """The long text form, laid out as Praat does. Each tier covers its span without a gap."""
    spans = [tier.span for tier in tiers if tier.span]
    times = [time for tier in tiers for s in tier.segments for time in (s.start, s.end)]
    start = min([*(tier.span[0] if tier.span else 0.0 for tier in tiers), *times])
    end = max([*(span[1] for span in spans or [(start, duration_s or start)]), *times])
    whole = (start, end if end > start else start + 1.0)  # Praat needs some duration
    tidy = [filled(lane, whole) for tier in tiers for lane in lanes(tier, note)]
    head = (
        'File type = "ooTextFile"\nObject class = "TextGrid"\n\n'
        f"xmin = {_time(whole[0])} \nxmax = {_time(whole[1])} \n"
        f"tiers? <exists> \nsize = {len(tidy)} \nitem []: \n"
    )
    return head + "".join(part for item in enumerate(tidy, start=1) for part in _format_tier(*item))


def _format_tier(number: int, tier: Tier) -> Iterator[str]:
    start, end = tier.span or (0.0, 0.0)
    kind, items = ("TextTier", "points") if tier.points else ("IntervalTier", "intervals")
    yield (
        f'    item [{number}]:\n        class = "{kind}" \n        name = {_string(tier.name)} \n'
        f"        xmin = {_time(start)} \n        xmax = {_time(end)} \n"
        f"        {items}: size = {len(tier.segments)} \n"
    )
    indent = " " * 12
    for index, segment in enumerate(tier.segments, start=1):
        yield f"        {items} [{index}]:\n"
        if tier.points:
            yield f"{indent}number = {_time(segment.start)} \n{indent}mark = "
        else:
            yield f"{indent}xmin = {_time(segment.start)} \n"
            yield f"{indent}xmax = {_time(segment.end)} \n{indent}text = "
        yield f"{_string(segment.label)} \n"


def _time(seconds: float) -> str:
    return repr(float(seconds)).removesuffix(".0")


def _string(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
