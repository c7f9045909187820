"""How many keys it takes to correct a transcription, for a user replayed from the true text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
from common.error_estimates import FEWEST_FOR_ESTIMATE, Estimate, estimates_row, outcomes
from common.recipe import Recipe, run
from common.typing_keys import Offers, completed, corrected, typed
from matplotlib.figure import Figure
from protocol_w import STARTING_SIZE, mboshi_language
from rapidfuzz.distance import Levenshtein

from speechmani import Segment
from speechmani.corpus import Recording
from speechmani.editor import Outcome, Vocabulary, errors_in

CORRECTED, BETWEEN_UPDATES, LEFT = 300, 50, 300
"""The last are never corrected. They stand for the rest of the corpus, whose error is estimated."""
SURE = 0.75
"""The editor puts the caret after the first word that has less confidence than this."""
WAYS = "typing with offered words", "correcting without them", "correcting"


def main(recipe: Recipe) -> None:
    folder, language = recipe.corpus("mboshi"), mboshi_language(recipe)
    texts, sentences = language.texts, folder / "sentences.txt"
    sizes = (10, 8, 4, 4) if recipe.quick else (STARTING_SIZE, CORRECTED, BETWEEN_UPDATES, LEFT)
    start_size, size, batch_size, left_size = sizes
    start = language.spread(start_size)
    rest = [each for each in language.train if each not in start]
    rest = [rest[n] for n in np.random.default_rng(0).permutation(len(rest))]
    order, never = rest[:size], rest[-left_size:]

    def transcribed(recording: Recording) -> Recording:
        said = Segment(0.0, recording.duration_s, texts[recording.name])
        return replace(recording, utterances=(said,))

    use = "ignore" if recipe.quick else "auto"
    transcriber = language.fitted(
        start, spelling=folder / "spelling.txt", text=[sentences], unlabelled=use
    )
    known = [*sentences.read_text("utf-8").splitlines(), *(texts[r.name] for r in start)]
    checked = sum(len(texts[r.name].split()) for r in start)
    batches, found, estimates = dict[str, Counter[str]](), list[Outcome](), []
    for first in range(0, size, batch_size):
        batch, counts = order[first : first + batch_size], Counter[str]()
        if first:
            transcriber.update(map(transcribed, order[first - batch_size : first]))
        drafts = transcriber.transcribe_recordings([*batch, *never], timed=False).annotations
        left = [word for r in never for word in drafts[r.name].words]
        errors = sum(sum(errors_in(drafts[r.name].words, texts[r.name].split())) for r in never)
        for name in (recording.name for recording in batch):
            readings = (transcriber.readings(name, s.start, s.end) for s in drafts[name].utterances)
            heard = {word for own in readings for text in own for word in text.split()}
            offers = cache(partial(Vocabulary(known).offers, heard=heard))
            counts.update(keys(drafts[name].words, texts[name], offers))
            known.append(texts[name])
            checked += len(texts[name].split())
            found += outcomes(drafts[name].words, texts[name].split(), left)
            if len(found) >= FEWEST_FOR_ESTIMATE:
                estimates.append(Estimate.of(found, checked, left, errors))
        batches[f"{first + 1} to {first + len(batch)}"] = counts
    recipe.figure(figure(batches))
    batches["all"] = sum(batches.values(), Counter())
    recipe.table(
        f"Keys to get {size} Mboshi sentences right, as a share of the keys to type them. The "
        f"model starts from {start_size} transcribed sentences, the text and the bare audio, and "
        f"learns after every {batch_size}. The replayed user makes no slips and always sees the "
        f"shortest way. A tone mark is a key of its own, and arrows and Enter count too.",
        [row(name, counts) for name, counts in batches.items()],
    )
    recipe.table(
        f"The editor's estimate of the error rate (%) of the words of {left_size} other sentences, "
        f"after each sentence of that replay. Distances from the truth are in points.",
        [estimates_row("W", estimates)],
    )


def keys(draft: Sequence[Segment], text: str, offers: Offers) -> dict[str, int]:
    words, truth = [word.label for word in draft], text.split()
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
    return {
        "sentences": name,
        "wrong words (%)": f"{100 * counts['wrong'] / counts['words']:.0f}",
        "keys to type": counts["typing"],
    } | {f"{way} (%)": f"{100 * counts[way] / counts['typing']:.1f}" for way in WAYS}


def figure(batches: dict[str, Counter[str]]) -> Figure:
    drawn = Figure((7, 3), layout="constrained")
    axes = drawn.subplots()
    for way in WAYS:
        shares = [100 * counts[way] / counts["typing"] for counts in batches.values()]
        axes.plot(list(batches), shares, marker="o", label=way)
    axes.set(xlabel="sentences", ylabel="keys (% of typing)", ylim=(0, 100))
    axes.legend()
    return drawn


if __name__ == "__main__":
    run(main)
