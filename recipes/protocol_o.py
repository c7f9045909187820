"""Protocol O: voice onset time beside marks made by hand, and voice quality beside VoiceSauce's."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import soundfile
from common.recipe import Recipe, mean_and_spread, run
from common.tube_stops import RATE, airflow_stop
from matplotlib.figure import Figure

from speechmani import Recording, Segment, read_corpus, tract
from speechmani.measure import MIDDLE, Measurements, measure_tokens, tokens_of

TOLERANCES_MS = (2, 5, 10)
EXAMPLES = 10
VOICESAUCE = {
    "h1_h2_db": "H1H2c", "h1_h2_raw_db": "H1H2u", "h1_a1_db": "H1A1c", "h1_a2_db": "H1A2c",
    "h1_a3_db": "H1A3c", "cpp_db": "CPP",
}  # fmt: skip


def main(recipe: Recipe) -> None:
    figure = Figure((9, 3.2), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    left.plot(*marked_stops(recipe), ".")
    left.set(xlabel="marked VOT (ms)", ylabel="measured VOT (ms)")
    prevoiced_stops(recipe)
    middle.plot(*simulated_stops(recipe), ".")
    middle.set(xlabel="simulated VOT (ms)", ylabel="measured VOT (ms)")
    right.plot(*voicesauce(recipe), ".")
    right.set(xlabel="VoiceSauce's CPP (dB)", ylabel="measured CPP (dB)")
    simulated_vowels(recipe)
    recipe.figure(figure)


def measured(recordings: Sequence[Recording]) -> Measurements:
    return measure_tokens([], [token for each in recordings for token in tokens_of(each)])


def within(errors_ms: np.ndarray) -> list[float]:
    """An empty value counts as a miss."""
    return [100 * np.mean(np.abs(errors_ms) <= most + 1e-6) for most in TOLERANCES_MS]


def marked_stops(recipe: Recipe) -> tuple[np.ndarray, np.ndarray]:
    recordings = read_corpus(recipe.corpus("vot")).recordings
    marks = [next(mark for mark in each.vot if mark.label) for each in recordings]
    # The settings were chosen on the first, third and so on, which also give the examples.
    scored = slice(0, 16, 2) if recipe.quick else slice(1, None, 2)
    pool = recordings[16 if recipe.quick else 0 :: 2]
    true_ms = np.array([1000 * mark.duration_s for mark in marks[scored]])
    unmarked = [replace(each, vot=()) for each in recordings[scored]]

    def errors_ms(shown: Sequence[Recording]) -> np.ndarray:
        found = measured([*unmarked, *shown])
        rows = [
            min(
                (
                    n
                    for n, t in enumerate(found.tokens)
                    if t.recording.name == each.name and t.segment.label in ("P", "B")
                ),
                key=lambda n: abs(found.tokens[n].segment.end - mark.end),
            )
            for each, mark in zip(unmarked, marks[scored], strict=True)
        ]
        return found.whole["vot_ms"][rows] - true_ms

    draws = [
        np.random.default_rng(n).permutation(len(pool)) for n in range(1 if recipe.quick else 10)
    ]
    untaught = errors_ms([])
    shares = {
        0: [within(untaught)],
        EXAMPLES: [within(errors_ms([pool[n] for n in draw[:EXAMPLES]])) for draw in draws],
    }
    recipe.table(
        f"The share (%) of {len(true_ms)} English stops whose voice onset time is this close to "
        f"the mark. Examples are drawn from the other half of the files, {len(draws)} times.",
        [
            {"Examples": count}
            | {
                f"{most} ms": mean_and_spread(column) if count else f"{column[0]:.1f}"
                for most, column in zip(TOLERANCES_MS, np.transpose(rows), strict=True)
            }
            for count, rows in shares.items()
        ],
    )
    return true_ms, true_ms + untaught


def prevoiced_stops(recipe: Recipe) -> None:
    clips = read_corpus(recipe.corpus("vot-prevoiced")).recordings
    ends_s = np.array([next(mark.end for mark in clip.vot if mark.label) for clip in clips])
    whole = [replace(c, vot=(), segments=(Segment(0, c.duration_s, "b"),)) for c in clips]
    found = measured(whole[:6] if recipe.quick else whole).whole
    early_ms = 1000 * (ends_s[: len(found["release_s"])] - found["release_s"])
    recipe.table(
        "Prevoiced stops, each labelled as its whole clip. Their marks end where the vowel "
        "begins, a little after the burst.",
        [
            {
                "Clips": name,
                "Count": len(early_ms[rows]),
                "Negative (%)": f"{100 * np.mean(found['vot_ms'][rows] < 0):.1f}",
                "Release before the mark's end, median (ms)": f"{np.nanmedian(early_ms[rows]):.0f}",
            }
            for name, rows in {"held out": slice(1, None, 2), "all": slice(None)}.items()
        ],
    )


def simulated_stops(recipe: Recipe) -> tuple[np.ndarray, np.ndarray]:
    rng, tokens = np.random.default_rng(1), []
    true_ms = np.linspace(-150, 120, 10 if recipe.quick else 271)
    for number, vot_ms in enumerate(true_ms):
        voice = str(rng.choice(list(tract.VOICES)))
        said, _ = airflow_stop(voice, rng.integers(3), vot_ms, rng.random() < 0.5, rng)
        noisy = said.samples + rng.normal(0, 1e-3, len(said.samples))
        take = Recording.from_samples(noisy, RATE, name=str(number), segments=said.segments)
        tokens += [token for token in tokens_of(take) if token.segment.label == "t"]
    found_ms = measure_tokens([], tokens).whole["vot_ms"]
    recipe.table(
        f"The share (%) of {len(true_ms)} stops from the airflow simulator, from −150 to 120 ms, "
        "that are this close to the truth. The network learned from other stops of this simulator.",
        [
            {
                f"{n} ms": f"{s:.1f}"
                for n, s in zip(TOLERANCES_MS, within(found_ms - true_ms), strict=True)
            }
        ],
    )
    return true_ms, found_ms


def voicesauce(recipe: Recipe) -> tuple[np.ndarray, np.ndarray]:
    folder = recipe.corpus("voice-quality")
    with (folder / "voicesauce.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if is_mid_vowel(row)]
    tracks = {name: tracks_of(folder / f"{name}.flac") for name in {r["Filename"] for r in rows}}
    pairs = {
        column: np.transpose(
            [
                (
                    float(row[theirs]) or np.nan,
                    np.interp(float(row["t_ms"]) / 1000, own["time_s"], own[column]),
                )
                for row in rows
                for own in [tracks[row["Filename"]]]
            ]
        )
        for column, theirs in VOICESAUCE.items()
    }
    known = {column: pair[:, ~np.isnan(pair).any(axis=0)] for column, pair in pairs.items()}
    recipe.table(
        f"Voice quality beside VoiceSauce's, at {len(rows)} times in the vowels' middle halves.",
        [
            {
                "Column": f"`{column}`",
                "Median absolute difference (dB)": f"{np.median(np.abs(ours - theirs)):.1f}",
                "Correlation": f"{np.corrcoef(ours, theirs)[0, 1]:.2f}",
                "Empty (%)": f"{100 * np.isnan(pairs[column][1]).mean():.0f}",
            }
            for column, (theirs, ours) in known.items()
        ],
    )
    return known["cpp_db"][0], known["cpp_db"][1]


def is_mid_vowel(row: dict[str, str]) -> bool:
    start, end, time = (float(row[name]) for name in ("seg_Start", "seg_End", "t_ms"))
    return row["Label"].startswith("V") and 0.25 <= (time - start) / (end - start) <= 0.75


def tracks_of(path: Path) -> dict[str, np.ndarray]:
    found = {}
    measure_tokens(
        [Recording.from_samples(*soundfile.read(path))],
        [],
        write_tracks=lambda _, tracks: found.update(tracks.columns, time_s=tracks.time_s),
    )
    return found


def simulated_vowels(recipe: Recipe) -> None:
    rng, rows = np.random.default_rng(1), {}
    for voice, usual in tract.VOICES.items():
        takes, true_db = [], []
        for vowel, rd in product("iɑ" if recipe.quick else "iɪeɛæɑɔoʊuʌ", (0.6, 1.2, 2.2)):
            source = tract.Source(rd=rd, jitter=0.005, shimmer=0.03, aspiration=0.02)
            f0_hz = usual.f0_hz * rng.uniform(0.85, 1.15) * np.array([1.03, 0.97])
            shape = tract.phone_tract(vowel, voice=voice)
            samples = tract.synthesize(shape, f0_hz=f0_hz, duration_s=0.3, source=source)
            label = [Segment(0, 0.3, vowel)]
            takes.append(Recording.from_samples(samples, RATE, name=f"{vowel}{rd}", segments=label))
            true_db.append(-np.diff(20 * np.log10(np.abs(source.coefficients(2))))[0])
        contours = measured(takes).contours
        errors = [contours[name][:, MIDDLE] - true_db for name in ("h1_h2_db", "h1_h2_raw_db")]
        rows[voice] = np.nan_to_num(np.abs(errors), nan=np.inf)
    rows["all"] = np.hstack(list(rows.values()))
    recipe.table(
        "The median absolute error (dB) of H1−H2 on simulated vowels, against their source's.",
        [
            {
                "Voice": voice,
                "Corrected": f"{np.median(corrected):.1f}",
                "Raw": f"{np.median(raw):.1f}",
            }
            for voice, (corrected, raw) in rows.items()
        ],
    )


if __name__ == "__main__":
    run(main)
