"""Synthesized diphthongs, nasals and fricatives, beside men's real ones in TIMIT."""

from collections.abc import Sequence

import numpy as np
from common.recipe import Recipe, run
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import signal

from speechmani.base import Segment
from speechmani.corpus import Recording, read_corpus, read_samples
from speechmani.tract import Source, speak

RATE = 16_000
SOURCE = Source(rd=0.8, jitter=0.006, shimmer=0.03, aspiration=0.01)
CONSONANTS = {"m": "m", "n": "n", "s": "s", "sh": "ʃ", "f": "f"}
VOWELS = {
    "iy": "i", "ih": "ɪ", "ix": "ɪ", "eh": "ɛ", "ae": "æ", "aa": "ɑ", "ao": "ɔ", "ah": "ʌ",
    "ax": "ə", "ey": "ei", "ay": "aɪ", "oy": "ɔɪ", "ow": "oʊ",
}  # fmt: skip
IPA = CONSONANTS | VOWELS
SHOWN = ("ay", "m", "s", "sh")
BAND = slice(3, 113)
"""190 to 7,000 Hz, in bins of 62.5 Hz."""

Passage = tuple[Recording, Sequence[Segment]]


def main(recipe: Recipe) -> None:
    recordings = read_corpus(recipe.corpus("timit-sample")).recordings
    men = [r for r in recordings if r.path.parent.name.lower().split("-")[-1].startswith("m")]
    passages: dict[str, list[Passage]] = {}
    for recording in men:
        for three in zip(*(recording.segments[n:] for n in range(3)), strict=False):
            if all(s.label in IPA and s.duration_s >= 0.035 for s in three):
                passages.setdefault(three[1].label, []).append((recording, three))

    most = 4 if recipe.quick else 20
    spectra = {name: mean_spectra(passages[name][:most]) for name in CONSONANTS}
    rows = []
    for name, (real, ours) in spectra.items():
        distances = {other: distance(ours, pair[0]) for other, pair in spectra.items()}
        rows.append(
            {
                "Phone": IPA[name],
                "Tokens": len(passages[name][:most]),
                "Real peak (Hz)": f"{62.5 * real.argmax():.0f}",
                "Synthesized peak (Hz)": f"{62.5 * ours.argmax():.0f}",
                "Distance (dB)": f"{distances[name]:.1f}",
                "Nearest real phone": IPA[min(distances, key=distances.__getitem__)],
            }
        )
    recipe.table(
        "Mean spectra of men's consonants in the TIMIT sample, and of the same three-phone "
        "passages synthesized. Distance is the RMS difference from 190 to 7,000 Hz, level aside. "
        "The consonants' shapes were drawn after these recordings, so none is held out.",
        rows,
    )

    figure = Figure(figsize=(13, 6.5), layout="constrained")
    for name, column in zip(SHOWN, figure.subplots(2, len(SHOWN), sharey=True).T, strict=True):
        passage = max(passages[name], key=lambda p: min(s.duration_s for s in p[1]))
        for axes, sound, kind in zip(column, both_sounds(passage), ("real", "model"), strict=True):
            draw_spectrogram(axes, sound, passage[1])
            axes.set_title(f"{kind}: [{' '.join(IPA[s.label] for s in passage[1])}]")
    recipe.figure(figure)


def both_sounds(passage: Passage) -> tuple[np.ndarray, np.ndarray]:
    recording, segments = passage
    ours = speak(
        [IPA[s.label] for s in segments],
        duration_s=[s.duration_s for s in segments],
        f0_hz=[125, 110],
        source=SOURCE,
    )
    return read_samples(recording, segments[0].start, segments[-1].end, RATE), ours.samples


def mean_spectra(passages: Sequence[Passage]) -> np.ndarray:
    """The real and the synthesized spectrum, in dB, of the middle of the middle phone."""
    spectra = []
    for passage in passages:
        before, phone, _ = passage[1]
        start, end = RATE * (before.duration_s + phone.duration_s * np.array([0.2, 0.8]))
        middles = [sound[int(start) : int(end)] for sound in both_sounds(passage)]
        spectra.append([signal.welch(middle, nperseg=256)[1] for middle in middles])
    return np.mean(10 * np.log10(spectra), axis=0)


def distance(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.std(a[BAND] - b[BAND]))


def draw_spectrogram(axes: Axes, sound: np.ndarray, segments: Sequence[Segment]) -> None:
    """Wide-band, with pre-emphasis and 55 dB of range."""
    hz, s, power = signal.spectrogram(np.diff(sound), RATE, "hann", 96, 88, 512)
    level = 10 * np.log10(power / power.max() + 1e-9)
    axes.pcolormesh(s, hz, level, cmap="gray_r", vmin=-55, vmax=0)
    axes.vlines(
        [each.end - segments[0].start for each in segments[:-1]], 0, 8000, "tab:red", lw=0.7
    )
    axes.set(xlabel="Time (s)", ylim=(0, 8000))


if __name__ == "__main__":
    run(main)
