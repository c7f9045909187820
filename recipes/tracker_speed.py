"""The time that formants and pitch take on one thread, beside Praat's."""

import time
from collections.abc import Callable

import parselmouth
import soundfile
from common.recipe import Recipe, run
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

from speechmani.measure import formant_tracks, pitch_track


def main(recipe: Recipe) -> None:
    files = sorted(recipe.corpus("vtr").rglob("*.flac"))[: 5 if recipe.quick else 100]
    sounds = [soundfile.read(path) for path in files]
    trackers: dict[str, list[Callable]] = {
        "speechmani": [formant_tracks, pitch_track],
        "Praat": [
            lambda *sound: parselmouth.Sound(*sound).to_formant_burg(0.01, 5, 5500),
            lambda *sound: parselmouth.Sound(*sound).to_pitch(0.01),
        ],
    }

    def seconds(track: Callable) -> float:
        """Processor time, because Praat may use threads of its own."""
        began = time.process_time()
        for sound in sounds:
            track(*sound)
        return time.process_time() - began

    with threadpool_limits(1):
        times = {
            name: [sorted(seconds(t) for _ in range(3))[1] for t in both]
            for name, both in trackers.items()
        }
    recipe.table(
        f"Processor seconds for {len(sounds)} utterances of VTR, with a frame every 10 ms. "
        f"Medians of 3.",
        [
            {"Tracker": name, "Formants": f"{f:.2f}", "Pitch": f"{p:.2f}", "Both": f"{f + p:.2f}"}
            for name, (f, p) in times.items()
        ],
    )
    figure = Figure((5, 2), layout="constrained")
    figure.subplots(subplot_kw={"xlabel": "seconds"}).barh(
        list(times), list(map(sum, times.values()))
    )
    recipe.figure(figure)


if __name__ == "__main__":
    run(main)
