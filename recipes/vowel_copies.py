"""How near the copy of one of Hillenbrand's vowels comes to the original."""

from dataclasses import replace

import numpy as np
from common.area_functions import hillenbrand_measurements
from common.corpora import boundaries_only, hillenbrand_tokens
from common.recipe import Recipe, run
from matplotlib.figure import Figure
from spectrograms import RATE, draw_spectrogram

from speechmani import PhoneLabeller, Segment, SpeechmaniError, jobs, read_corpus
from speechmani.corpus import Recording, read_samples
from speechmani.measure import STEADY, LabelledToken, measure_tokens

MARGIN_S = 0.1


def main(recipe: Recipe) -> None:
    folder = recipe.corpus("hillenbrand")
    tokens = hillenbrand_tokens(folder)[:: 5 if recipe.quick else 1]
    order = np.random.default_rng(0).permutation(len(tokens))[: 8 if recipe.quick else 100]
    chosen = [tokens[n] for n in order]
    pairs = [(token, copy) for token in chosen if (copy := copy_of(token))]
    originals, copies = zip(*pairs, strict=True)

    published = hillenbrand_measurements(folder)
    by_hand = np.array([published[each.path.stem][6:15].reshape(3, 3) for each in originals])
    ours, copied = steady_formants(originals), steady_formants(copies)
    misses = {
        "the copy, from the original": copied / ours,
        "the copy, from Hillenbrand's values": copied / by_hand,
        "the original, from Hillenbrand's values": ours / by_hand,
    }
    recipe.table(
        f"Mean distance (%) of the formants at 20, 50 and 80% of {len(pairs)} of {len(chosen)} "
        f"random tokens; any others could not be copied. Sounds are measured with `measure`'s "
        f"tracker.",
        [
            {"Distance of": name}
            | {f"F{n + 1}": f"{100 * np.nanmean(np.abs(ratios[..., n] - 1)):.1f}" for n in range(3)}
            for name, ratios in misses.items()
        ],
    )

    rows, names = [], {each.name for each in chosen}
    others = [each for each in tokens if each.name not in names]
    for kind, sounds in {"originals": originals, "copies": copies}.items():
        recordings = (*others, *map(boundaries_only, sounds))
        labeller = PhoneLabeller(unlabelled="ignore")
        named = labeller.fit(replace(read_corpus(folder), recordings=recordings)).label_corpus()
        right = sum(named[each.name][0].label == each.segments[0].label for each in sounds)
        rows.append({"Tokens": kind, "Named rightly (%)": f"{100 * right / len(chosen):.0f}"})
    recipe.table(f"A classifier that learned from the other {len(others):,} real tokens.", rows)

    figure = Figure((14, 5), layout="constrained")
    for pair, column in zip(pairs, figure.subplots(2, 6, sharey=True).T, strict=False):
        for axes, each, kind in zip(column, pair, ("original", "copy"), strict=True):
            [vowel] = each.segments
            draw_spectrogram(axes, read_samples(each, vowel.start, vowel.end, RATE), [vowel])
            axes.set_title(f"{pair[0].path.stem}, {kind}")
    recipe.figure(figure)


def copy_of(token: Recording) -> Recording | None:
    """The copy between two silences, under its speaker's name."""
    [vowel] = token.segments
    try:
        said = jobs.copy_vowel(f"{token.path}@{vowel.start}-{vowel.end}").say().samples
    except SpeechmaniError:
        return None
    level = read_samples(token, vowel.start, vowel.end, RATE).std() / said.std()
    samples = np.pad(level * said, round(MARGIN_S * RATE))
    copy = Recording.from_samples(
        samples, RATE, name=f"copy of {token.name}", speaker=token.speaker
    )
    segment = Segment(MARGIN_S, MARGIN_S + len(said) / RATE, vowel.label)
    return replace(copy, segments=(segment,), tokens_only=True)


def steady_formants(recordings: tuple[Recording, ...]) -> np.ndarray:
    tokens = [LabelledToken(each, each.segments[0], each.speaker) for each in recordings]
    return measure_tokens(recordings, tokens).formants_hz[:, STEADY, :3]


if __name__ == "__main__":
    run(main)
