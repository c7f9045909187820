"""Whether the steps of a continuum are what its table says, as Praat and the waveform show them."""

import tempfile
from pathlib import Path

import numpy as np
import soundfile
from common import praat
from common.recipe import Recipe, run
from matplotlib.figure import Figure
from scipy import signal

from speechmani import jobs
from speechmani.tract import bark

CEILINGS_HZ = {"man": 5000, "woman": 5500}


def main(recipe: Recipe) -> None:
    figure = Figure((10, 3.6), layout="constrained")
    chart, timing = figure.subplots(1, 2)
    rows = []
    for voice, ceiling_hz in CEILINGS_HZ.items():
        for ends in (("i", "u"), ("ɛ", "æ")):
            table, sounds = made(*ends, voice=voice)
            stated = np.array([[row["f1_hz"], row["f2_hz"]] for row in table])
            found = np.array([praat.tracked_formants(*each, ceiling_hz)[:2] for each in sounds])
            steps = np.linalg.norm(np.diff(bark(stated), axis=0), axis=1)
            misses = 100 * np.abs(found / stated - 1).max(axis=0)
            rows.append(
                {"Voice": voice, "Continuum": " to ".join(ends)}
                | {f"F{n} (%)": f"{miss:.1f}" for n, miss in enumerate(misses, 1)}
                | {"Step in Bark (%)": f"{100 * np.abs(steps / steps.mean() - 1).max():.1f}"}
                | {"Level (dB)": f"{np.ptp([20 * np.log10(s.std()) for s, _ in sounds]):.2f}"}
            )
            chart.plot(*stated.T[::-1], "o-", color="C0")
            chart.plot(*found.T[::-1], "x", color="C1")
    chart.set(xlabel="F2 (Hz); crosses are Praat's", ylabel="F1 (Hz)")
    chart.invert_xaxis()
    chart.invert_yaxis()
    recipe.table(
        "Nine-step continua. Each figure is the worst step's: how far Praat's formant is from the "
        "table's, how far the step in the table's F1 and F2 is from the mean step, and the "
        "range of levels.",
        rows,
    )

    rows = []
    for ends in (("ba", "pa"), ("da", "ta"), ("ga", "ka")):
        table, sounds = made(*ends, vot_ms=(-60, 80), steps=8)
        stated = np.array([row["vot_ms"] for row in table])
        found = np.array([voice_onset_time_ms(*each) for each in sounds])
        timing.plot(stated, found, "o-", label=ends[0])
        rows.append(
            {
                "Continuum": " to ".join(ends),
                "Worst miss (ms)": f"{np.abs(found - stated).max():.1f}",
            }
        )
    timing.set(xlabel="stated voice onset time (ms)", ylabel="measured (ms)")
    timing.legend()
    recipe.figure(figure)
    recipe.table(
        "Eight steps of voice onset time from −60 to 80 ms, measured from the waveform: from the "
        "first energy above 2.5 kHz to the first below 250 Hz.",
        rows,
    )


def made(first: str, last: str, **options: object) -> tuple[tuple, list[tuple[np.ndarray, int]]]:
    with tempfile.TemporaryDirectory() as name:
        rows = jobs.continuum(first, last, name, **options).rows
        return rows, [soundfile.read(Path(name) / row["file"]) for row in rows]


def voice_onset_time_ms(samples: np.ndarray, rate: int) -> float:
    def onset(kind: str, hz: float, share: float) -> int:
        band = np.abs(
            signal.sosfiltfilt(signal.butter(4, hz, kind, fs=rate, output="sos"), samples)
        )
        return int(np.argmax(band > share * band.max()))

    return 1000 * (onset("lowpass", 250, 0.3) - onset("highpass", 2500, 0.03)) / rate


if __name__ == "__main__":
    run(main)
