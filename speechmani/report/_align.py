"""The page that `align` writes."""

from collections import Counter
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus import Corpus, tier_name
from speechmani.phones import Alignment
from speechmani.report._page import spread, write_page
from speechmani.report._strips import MOST_STRIPS, strip, strip_around

MOST_DISAGREEMENTS = 24
_DOUBT_STRIP_S = 1.6


def write_alignment_report(
    path: Path, corpus: Corpus, alignment: Alignment, unspelt: Counter[str]
) -> None:
    recordings, found = {each.name: each for each in corpus.recordings}, alignment.annotations
    tiers = {
        file: {
            tier_name(key, "phones"): tier
            for key, tier in own.only("words", "phones").tiers().items()
        }
        for file, own in found.items()
    }
    words = [(file, word) for file, own in found.items() for word in own.words if word.label]
    samples = dict(words[index] for index in spread(len(words), MOST_STRIPS)[::-1])
    write_page(
        path,
        "align.html",
        corpus=corpus,
        credit=alignment.credit,
        misfits=alignment.misfits,
        recordings=len(tiers),
        words=len(words),
        spoken_s=sum(word.duration_s for _, word in words),
        unspelt=unspelt.most_common(),
        count=len(alignment.disagreements),
        doubts=[
            (
                each,
                focus := Segment(each.start, each.end, each.words),
                strip_around(recordings[each.file], focus, tiers[each.file], _DOUBT_STRIP_S),
            )
            for each in alignment.disagreements[:MOST_DISAGREEMENTS]
        ],
        strips=[strip(recordings[f], w.start, tiers[f]) for f, w in reversed(samples.items())],
    )
