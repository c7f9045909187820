"""How many keys it takes to correct a transcription, for a user replayed from the true text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from common.recipe import Recipe, run
from common.typing_keys import completed, corrected, typed
from protocol_w import STARTING_SIZE, Language
from rapidfuzz.distance import Levenshtein

from speechmani import Segment, read_corpus
from speechmani.corpus import Recording, read_table
from speechmani.editor import Vocabulary

CORRECTED, BETWEEN_UPDATES = 300, 50
SURE = 0.75
"""The editor puts the caret after the first word that has less confidence than this."""


def main(recipe: Recipe) -> None:
    folder = recipe.corpus("mboshi")
    table = read_table(folder / "transcripts.tsv", ["file", "set", "text"])
    corpus, texts = read_corpus(folder / "audio"), {row["file"]: row["text"] for row in table}
    sizes = (10, 6, 3) if recipe.quick else (STARTING_SIZE, CORRECTED, BETWEEN_UPDATES)
    if recipe.quick:
        corpus = replace(corpus, recordings=corpus.recordings[::30])
    language = Language(corpus, texts, {row["file"] for row in table if row["set"] == "test"})
    start = language.spread(sizes[0])
    rest = [each for each in language.train if each not in start]
    order = [rest[n] for n in np.random.default_rng(0).permutation(len(rest))[: sizes[1]]]

    def transcribed(recordings: list[Recording]) -> list[Recording]:
        return [
            replace(r, utterances=(Segment(0.0, r.duration_s, texts[r.name]),)) for r in recordings
        ]

    transcriber = language.fitted(
        start,
        spelling=folder / "spelling.txt",
        text=[folder / "sentences.txt"],
        unlabelled="ignore",
    )
    transcriber.listen(replace(corpus, recordings=(*transcribed(start), *order)), language.frames)
    known = [
        *(folder / "sentences.txt").read_text("utf-8").splitlines(),
        *(texts[r.name] for r in start),
    ]
    rows, total = [], Counter[str]()
    for first in range(0, len(order), sizes[2]):
        batch, counts = order[first : first + sizes[2]], Counter[str]()
        if first:
            transcriber.update(transcribed(order[first - sizes[2] : first]))
        drafts = transcriber.transcribe_recordings(batch, timed=False).annotations
        for recording in batch:
            counts.update(
                keys(drafts[recording.name].words, texts[recording.name], Vocabulary(known))
            )
            known.append(texts[recording.name])
        rows.append(row(f"{first + 1} to {first + len(batch)}", counts))
        total.update(counts)
    recipe.table(
        f"Keys to get {len(order)} Mboshi sentences right, as a share of the keys to type them. "
        f"The model starts from {sizes[0]} transcribed sentences and the text, without the bare "
        f"audio, and learns after every {sizes[2]}. The replayed user makes no slips and always "
        f"sees the shortest way. A tone mark is a key of its own, and arrows and Enter count too.",
        [*rows, row("all", total)],
    )


def keys(draft: Sequence[Segment], text: str, vocabulary: Vocabulary) -> dict[str, int]:
    words, truth, offers = [word.label for word in draft], text.split(), cache(vocabulary.offers)
    doubtful = (n for n, word in enumerate(draft) if (word.confidence or 1) < SURE)
    caret = next(doubtful, len(words) - 1)
    return {
        "words": len(truth),
        "wrong": Levenshtein.distance(words, truth),
        "typing": 1 + typed(text),
        "typing with offered words": 1 + completed(truth, "", offers),
        "correcting without them": 1 + corrected(words, truth, caret, lambda *_: ()),
        "correcting": 1 + corrected(words, truth, caret, offers),
    }


def row(name: str, counts: Counter[str]) -> dict[str, object]:
    ways = "typing with offered words", "correcting without them", "correcting"
    return {
        "sentences": name,
        "wrong words (%)": f"{100 * counts['wrong'] / counts['words']:.0f}",
        "keys to type": counts["typing"],
    } | {f"{way} (%)": f"{100 * counts[way] / counts['typing']:.1f}" for way in ways}


if __name__ == "__main__":
    run(main)
