"""Protocol M: formants and pitch beside Praat's, tones, and measuring from an alignment."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import parselmouth
import soundfile
from common.alignment import timit_words, write_transcribed
from common.corpora import boundaries_only, hillenbrand_tokens
from common.recipe import Recipe, mean_and_spread, run
from matplotlib.figure import Figure

from speechmani import PhoneLabeller, Segment, jobs, read_corpus, tract
from speechmani.corpus import Recording, broad_class, ipa_of, is_silence, write_table
from speechmani.measure import MIDDLE, STEADY, LabelledToken, formant_tracks, measure_tokens

GROUPS = {"men": ("m", 5000), "women": ("w", 6000), "children": ("bg", 6000)}
GROSS = 0.2


def main(recipe: Recipe) -> None:
    corrected_tracks(recipe)
    hillenbrand(recipe)
    intensity(recipe)
    high_voices(recipe)
    tones(recipe)
    if not recipe.quick:
        from_alignment(recipe)


def praat_formants(
    sound: parselmouth.Sound, ceiling_hz: float, times: Sequence[float]
) -> np.ndarray:
    found = sound.to_formant_burg(0.01, 5, ceiling_hz)
    return np.array([[found.get_value_at_time(n, time) for n in (1, 2, 3)] for time in times])


def corrected_tracks(recipe: Recipe) -> None:
    regions = "1234" if recipe.quick else "5678"
    recordings = [r for r in read_corpus(recipe.corpus("vtr")).recordings if r.name[2] in regions]
    sounds = ipa_of(s.label for recording in recordings for s in recording.segments)
    errors: dict[tuple[int, str], list[np.ndarray]] = defaultdict(list)
    for recording in recordings[:: 3 if recipe.quick else 1]:
        truth = np.loadtxt(recording.path.with_suffix(".csv"), delimiter=",", skiprows=1)
        vowels = [s for s in recording.segments if broad_class(sounds.get(s.label, "t")) == "vowel"]
        rows = np.flatnonzero(
            [any(s.start <= time < s.end for s in vowels) for time in truth[:, 0]]
        )
        tracks, times = formant_tracks(*soundfile.read(recording.path)), truth[rows, 0]
        ours = tracks.frequency_hz[np.abs(tracks.time_s - times[:, None]).argmin(axis=1), :3]
        is_man = recording.path.parent.name.startswith("m")
        sound = parselmouth.Sound(str(recording.path))
        both = np.stack([ours, praat_formants(sound, 5000 if is_man else 5500, times)], axis=1)
        for lag in (0, 1):
            true = truth.take(rows + lag, axis=0, mode="clip")[:, None, 1:4]
            errors[lag, "men" if is_man else "women"].append(np.abs(both - true))
    captions = (
        f"Mean absolute error (Hz) against the corrected tracks of VTR, inside the vowels of "
        f"dialect regions {regions[0]} to {regions[-1]}, on the frames where both trackers give "
        "all three formants. Praat's ceiling is 5,000 Hz for men and 5,500 Hz for women.",
        "The same, with VTR's tracks moved 10 ms earlier. They lag behind the sound.",
    )
    for lag, caption in enumerate(captions):
        groups = {group: np.concatenate(errors[lag, group]) for group in ("women", "men")}
        recipe.table(caption, [row for each in groups.items() for row in compared(*each)])


def compared(group: str, errors: np.ndarray) -> list[dict[str, str]]:
    """`errors` are ``(frames, trackers, formants)``."""
    is_empty = np.isnan(errors).any(axis=2)
    means = errors[~is_empty.any(axis=1)].mean(axis=0)
    return [
        {"Speakers": group, "Tracker": name}
        | {f"F{n + 1}": f"{means[k, n]:.1f}" for n in range(3)}
        | {"Sum over Praat's": f"{means[k].sum() / means[1].sum():.3f}"}
        | {"Empty (%)": f"{100 * is_empty[:, k].mean():.1f}"}
        for k, name in enumerate(("speechmani", "Praat"))
    ]


def hillenbrand(recipe: Recipe) -> None:
    folder = recipe.corpus("hillenbrand")
    text = next(folder.rglob("vowdata.dat")).read_text("ascii")
    lines = re.findall(r"^([mwbg]\d\d\w\w) +(.*)", text, re.M)
    published = {stem: [float(value) or np.nan for value in rest.split()] for stem, rest in lines}
    recordings = hillenbrand_tokens(folder)
    everyone = sorted({each.speaker for each in recordings})
    speakers = everyone[:: 6 if recipe.quick else 1]
    recordings = tuple(each for each in recordings if each.speaker in speakers)
    found = measure_tokens(
        recordings,
        [LabelledToken(r, r.segments[0], r.speaker) for r in recordings],
        points=(20, 50, 80),
    )
    truth = np.array([published[each.path.stem] for each in recordings])
    formants, f0_hz = truth[:, 6:15].reshape(-1, 3, 3), truth[:, 1]
    rows, ours = [], found.formants_hz[:, STEADY, :3]
    for group, (letters, ceiling_hz) in GROUPS.items():
        own = np.flatnonzero([each.speaker[0] in letters for each in recordings])
        praat, praat_f0 = map(
            np.array, zip(*(by_praat(recordings[n], ceiling_hz) for n in own), strict=True)
        )
        for name, values, pitch in (
            ("speechmani", ours[own], found.f0_hz[own, MIDDLE]),
            ("Praat", praat, praat_f0),
        ):
            is_shared = ~np.isnan(ours[own] + praat + formants[own])
            means = np.mean(np.abs(values - formants[own]), axis=(0, 1), where=is_shared)
            rows.append(
                {"Speakers": group, "Tracker": name}
                | {f"F{n + 1}": f"{means[n]:.0f}" for n in range(3)}
                | {"Gross formants (%)": f"{100 * is_gross(values, formants[own]).mean():.1f}"}
                | {"Gross pitch (%)": f"{100 * is_gross(pitch, f0_hz[own]).mean():.1f}"}
            )
    recipe.table(
        "Hillenbrand's vowels at 20, 50 and 80% of their duration: mean absolute error (Hz), "
        "and the share of tokens with a value that is more than 20% off or empty. Pitch is at "
        "the midpoint. Praat has the best ceiling for each group.",
        rows,
    )
    is_wrong, is_flagged = is_gross(ours, formants), np.array(found.flags) != ""
    is_held_out = ~np.isin(found.speakers, everyone[::3])
    recipe.table(
        "The flags on those tokens, with `--points 20,50,80`. Their thresholds were chosen on "
        "every third speaker.",
        [
            {
                "Speakers": name,
                "Tokens flagged (%)": f"{100 * is_flagged[own].mean():.1f}",
                "Gross formant errors": int(is_wrong[own].sum()),
                "Caught (%)": f"{100 * is_flagged[own & is_wrong].mean():.0f}",
            }
            for name, own in {"the others": is_held_out, "all": np.ones_like(is_held_out)}.items()
            if (own & is_wrong).any()
        ],
    )


def by_praat(recording: Recording, ceiling_hz: float) -> tuple[np.ndarray, float]:
    sound, [vowel] = parselmouth.Sound(str(recording.path)), recording.segments
    times = vowel.start + vowel.duration_s * np.array([0.2, 0.5, 0.8])
    return praat_formants(sound, ceiling_hz, times), sound.to_pitch().get_value_at_time(times[1])


def is_gross(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    is_off = ~(np.abs(found / truth - 1) <= GROSS) & ~np.isnan(truth)
    return is_off.reshape(len(truth), -1).any(axis=1)


def intensity(recipe: Recipe) -> None:
    recordings = read_corpus(recipe.corpus("voxangeles")).recordings[:: 20 if recipe.quick else 1]
    tokens = [
        LabelledToken(r, s, r.speaker)
        for r in recordings
        for s in r.segments
        if s.duration_s >= 0.08 and not is_silence(s.label)
    ]
    contours = {r.name: parselmouth.Sound(str(r.path)).to_intensity() for r in recordings}
    found = measure_tokens(recordings, tokens)
    praat = [
        contours[t.recording.name].get_value((t.segment.start + t.segment.end) / 2)
        for t in found.tokens
    ]
    differences = np.abs(found.whole["intensity_db"] - praat)
    recipe.table(
        "Intensity beside Praat's, at the middle of the tokens of VoxAngeles of 80 ms or more.",
        [
            {
                "Tokens": len(tokens),
                "Within 1 dB (%)": f"{100 * np.mean(differences <= 1):.1f}",
                "Median difference (dB)": f"{np.nanmedian(differences):.2f}",
            }
        ],
    )


def high_voices(recipe: Recipe) -> None:
    """The tracker never heard the built-in vowels, nor this way of synthesizing."""
    random, errors = np.random.default_rng(1), {}
    for f0_hz in (100, 300) if recipe.quick else range(100, 401, 50):
        voice, ceiling_hz = (
            ("man", 5000) if f0_hz < 175 else ("woman", 5500) if f0_hz < 275 else ("child", 6000)
        )
        found = []
        for vowel in "iɪeɛæɑɔoʊuʌ" * (1 if recipe.quick else 4):
            shape = tract.phone_tract(vowel, voice=voice)
            shape = replace(shape, length_cm=shape.length_cm * random.uniform(0.94, 1.06))
            pitch = f0_hz * random.uniform(0.97, 1.03) * np.array([1.04, 0.96])
            source = tract.Source(jitter=0.005, shimmer=0.03, aspiration=0.02)
            samples = tract.synthesize(shape, f0_hz=pitch, duration_s=0.3, source=source)
            ours = formant_tracks(samples, 16_000).frequency_hz[15, :2]
            praat = praat_formants(parselmouth.Sound(samples, 16_000), ceiling_hz, [0.155])[0, :2]
            found.append(np.array([ours, praat]) / tract.formants(shape).frequency_hz[:2] - 1)
        errors[f0_hz] = 100 * np.median(np.nan_to_num(np.abs(found), nan=1), axis=0).ravel()
    names = [f"{who} F{n}" for who in ("speechmani", "Praat") for n in (1, 2)]
    recipe.table(
        "Median error (%) on simulated vowels that the tracker never heard, by pitch.",
        [
            {"f0 (Hz)": f0_hz} | {n: f"{e:.1f}" for n, e in zip(names, row, strict=True)}
            for f0_hz, row in errors.items()
        ],
    )
    figure = Figure((6, 3.5), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "f0 (Hz)", "ylabel": "median error (%)"})
    axes.plot(list(errors), list(errors.values()), "o-", label=names)
    axes.legend()
    recipe.figure(figure)


def tones(recipe: Recipe) -> None:
    corpus = read_corpus(recipe.corpus("mandarin-tones"))
    truth = [
        replace(r, segments=(Segment(0, r.duration_s, r.path.stem[-1]),), tokens_only=True)
        for r in corpus.recordings
    ]
    labels, rows = np.array([each.segments[0].label for each in truth]), []
    labellers: dict[str, PhoneLabeller] = {}
    for count in (3,) if recipe.quick else (1, 3, 10):
        found: dict[str, list[float]] = {"auto": [], "ignore": []}
        for draw in range(1 if recipe.quick else 10):
            random = np.random.default_rng([count, draw])
            shown = np.concatenate(
                [random.permutation(np.flatnonzero(labels == t))[:count] for t in "1234"]
            )
            recordings = tuple(r if n in shown else boundaries_only(r) for n, r in enumerate(truth))
            for way, accuracies in found.items():
                if way in labellers:  # For tokens this is a new fit, which tracks no pitch again.
                    labellers[way].update({each.name: each.segments for each in recordings})
                else:
                    drawn = replace(corpus, recordings=recordings)
                    labellers[way] = PhoneLabeller(unlabelled=way).fit(drawn)
                given = [tier[0].label for tier in labellers[way].label_corpus().values()]
                accuracies.append(100 * np.delete(given == labels, shown).mean())
        rows.append(
            {
                "Labels a tone": count,
                "Default": mean_and_spread(found["auto"]),
                "Supervised": mean_and_spread(found["ignore"]),
            }
        )
    recipe.table("Accuracy (%) on the other Mandarin syllables' tones, over ten draws.", rows)


def from_alignment(recipe: Recipe) -> None:
    corpus = timit_words(recipe.corpus("timit-sample"))
    with tempfile.TemporaryDirectory() as name:
        folder, scratch = Path(name, "corpus"), Path(name)
        jobs.align(folder, scratch / "aligned", dictionary=write_transcribed(folder, corpus))
        rows = (
            [each.recording.name, s.start, s.end, s.label] for each in corpus for s in each.phones
        )
        write_table(scratch / "true.csv", ["file", "start", "end", "label"], rows)
        ours, true = (
            jobs.measure(folder, scratch / "measured", labels=scratch / labels)
            .to_pandas()
            .groupby("label")
            for labels in ("aligned", "true.csv")
        )
    sounds = ipa_of(true.groups)
    vowels = [
        v for v, count in true.size().items() if count >= 30 and broad_class(sounds[v]) == "vowel"
    ]
    shift = (
        100
        * (ours[["f1_hz", "f2_hz"]].mean() / true[["f1_hz", "f2_hz"]].mean() - 1).loc[vowels].abs()
    )
    recipe.table(
        f"`align` and then `measure` on the TIMIT sample: how far (%) a vowel's mean is from "
        f"that with the true boundaries, over the {len(vowels)} vowels with 30 tokens or more.",
        [
            {"": name, "F1": f"{row.f1_hz:.1f}", "F2": f"{row.f2_hz:.1f}"}
            for name, row in shift.agg(["mean", "max"]).iterrows()
        ],
    )


if __name__ == "__main__":
    run(main)
