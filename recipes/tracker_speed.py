"""The time that formants, pitch and all of `measure` take on one thread, beside Praat's."""

import tempfile
import time
from collections.abc import Callable
from statistics import median

import parselmouth
import soundfile
from common.recipe import Recipe, run
from matplotlib.figure import Figure
from parselmouth.praat import call
from threadpoolctl import threadpool_limits

from speechmani import jobs, read_corpus
from speechmani.measure import (
    formant_tracks,
    measure_tokens,
    measurement_table,
    pitch_track,
    tokens_of,
)


def main(recipe: Recipe) -> None:
    recordings = read_corpus(recipe.corpus("vtr")).recordings[: 5 if recipe.quick else 100]
    sounds = [soundfile.read(each.path) for each in recordings]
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
    whole_job(recipe)
    figure = Figure((5, 2), layout="constrained")
    figure.subplots(subplot_kw={"xlabel": "seconds"}).barh(
        list(times), list(map(sum, times.values()))
    )
    recipe.figure(figure)


def whole_job(recipe: Recipe) -> None:
    folder = recipe.corpus("timit-sample")
    recordings = read_corpus(folder).recordings
    if recipe.quick:
        folder = recordings[0].path.parent
        recordings = read_corpus(folder).recordings

    def praat() -> None:
        for each in recordings:
            sound = parselmouth.Sound(*soundfile.read(each.path))
            sound.to_formant_burg()
            sound.to_pitch()
            sound.to_intensity()
            sound.to_harmonicity_cc()
            call(sound, "To PowerCepstrogram", 60, 0.002, 5000, 50)

    def table() -> None:
        measurement_table(measure_tokens([], [t for each in recordings for t in tokens_of(each)]))

    def command() -> None:
        with tempfile.TemporaryDirectory() as out:
            jobs.measure(folder, out, jobs=1)

    work = {
        "Praat": praat,
        "speechmani: the measurements": table,
        "speechmani: with every file and the report": command,
    }
    runs: dict[str, list[float]] = {name: [] for name in work}
    with threadpool_limits(1):
        for name, job in [*work.items()] * (1 if recipe.quick else 3):
            began = time.process_time()
            job()
            runs[name].append(time.process_time() - began)
    seconds = {name: median(each) for name, each in runs.items()}
    recipe.table(
        f"Processor seconds for all of `measure`'s columns on {len(recordings)} utterances of the "
        "TIMIT sample, beside Praat's formants, pitch, intensity, harmonicity and cepstrogram with "
        "their standard settings. Medians of 3.",
        [
            {
                "Work": name,
                "Seconds": f"{each:.1f}",
                "Over Praat's": f"{each / seconds['Praat']:.2f}",
            }
            for name, each in seconds.items()
        ],
    )


if __name__ == "__main__":
    run(main)
