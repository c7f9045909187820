"""The two solvers' speed on one thread, beside Praat and VocalTractLab."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import numba
import numpy as np
from common import praat
from common.recipe import Recipe, require_peers, run
from matplotlib.figure import Figure

from speechmani.tract import (
    Physics,
    Source,
    Tract,
    formants,
    simulate,
    transfer_function,
    vowel_shape,
)

RATE, BATCH = 44_100, 16
FREQUENCY_HZ = np.linspace(0, 5000, 512)
FIRST_RUN = "from speechmani.tract import speak; speak('m a s')"
AVX2_ONLY = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def main(recipe: Recipe) -> None:
    require_peers("vocaltractlab_cython")
    count, duration_s, rounds = (100, 0.1, 1) if recipe.quick else (1000, 1.0, 5)
    tracts = random_tracts(count)
    with patch.object(numba.config, "NUMBA_NUM_THREADS", 1):
        races = {
            "Transfer functions a second": ("Praat", *spectra(tracts, rounds)),
            "Seconds of sound a second": ("VocalTractLab", *waveforms(duration_s, 1, rounds)),
            f"The same, in batches of {BATCH}": (
                "VocalTractLab",
                *waveforms(duration_s, BATCH, rounds),
            ),
        }
        if platform.machine() in ("x86_64", "AMD64") and not recipe.quick:
            races["Transfer functions, with AVX2 only"] = ("Praat", *spectra_with_avx2())
        poles = count * calls_per_second(lambda: formants(tracts), rounds=rounds)[0]
    recipe.table(
        "CPU time on one thread, compilation left out. Transfer functions: 44 lossy sections, 512 "
        "frequencies. Sound: VocalTractLab's own [a], held still, at 44.1 kHz, the glottal source "
        "included; a batch is tracts of different widths with one source. Medians of five "
        "runs. VocalTractLab also models the trachea, sinuses and turbulence.",
        [
            {
                "Measure": name,
                "speechmani": f"{ours:,.1f}",
                "Peer": f"{theirs:,.1f} ({peer})",
                "Ratio": f"{ours / theirs:.1f}",
            }
            for name, (peer, ours, theirs) in races.items()
        ],
    )
    others = {"Tracts a second, for four formants and bandwidths": f"{poles:,.0f}"}
    if not recipe.quick:
        first, later = start_up_seconds()
        others["Seconds to a first utterance, compiling every kernel"] = f"{first:.1f}"
        others["Seconds to a first utterance in a later process"] = f"{later:.1f}"
    recipe.table(
        "Other costs of the tube model, on one thread.",
        [{"Measure": name, "Value": value} for name, value in others.items()],
    )

    figure = Figure(figsize=(12, 2.2), layout="constrained")
    for axes, (name, (peer, *rates)) in zip(
        figure.subplots(1, len(races)), races.items(), strict=True
    ):
        axes.bar_label(axes.barh(["speechmani", peer], rates), fmt="{:,.1f}", padding=3)
        axes.set(xlabel=name, xlim=(0, 1.3 * max(rates)))
    recipe.figure(figure)


def random_tracts(count: int) -> Tract:
    return vowel_shape(np.random.default_rng(0).normal(0, 0.5, (count, 7)))


def spectra_with_avx2() -> list[float]:
    """Numba, NumPy and OpenBLAS choose their instructions on import, so this takes a process."""
    code = "from tract_speed import *; print(*spectra(random_tracts(1000), 5))"
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | AVX2_ONLY | {"NUMBA_CACHE_DIR": cache, "NUMBA_NUM_THREADS": "1"}
        command, folder = [sys.executable, "-c", code], Path(__file__).parent
        return list(
            map(float, subprocess.check_output(command, env=environment, cwd=folder).split())
        )


def calls_per_second(*works: Callable[[], object], rounds: int) -> list[float]:
    """The median of each, in CPU time. They take turns, so that a busy spell slows all alike."""

    def measure(work: Callable[[], object]) -> float:
        start, calls = time.process_time(), 0
        while (spent := time.process_time() - start) < 0.15:
            work()
            calls += 1
        return calls / spent

    for work in works:
        work()
    return np.median([list(map(measure, works)) for _ in range(rounds)], axis=0).tolist()


def spectra(tracts: Tract, rounds: int) -> tuple[float, float]:
    count = tracts.shape[0]
    tubes = [praat.vocal_tract(tracts[n]) for n in range(count // 20)]
    ours, theirs = calls_per_second(
        lambda: transfer_function(tracts, FREQUENCY_HZ, physics=Physics.praat()),
        lambda: [praat.spectrum(tube, 512, 5000, lossy=True) for tube in tubes],
        rounds=rounds,
    )
    return count * ours, len(tubes) * theirs


def waveforms(duration_s: float, batch: int, rounds: int) -> tuple[float, float]:
    import vocaltractlab_cython as lab

    tube = lab.tract_state_to_tube_state(lab.get_shape("a", "tract"))
    parts = "length", "area", "articulator"
    state = (*(tube[f"tube_{part}"] for part in parts), tube["incisor_position"], 0.0, 0.0)
    glottis = lab.get_shape("modal", "glottis")
    tract = Tract(
        length_cm=tube["tube_length"],
        area_cm2=np.outer(np.linspace(1, 1.2, batch), tube["tube_area"]),
    )

    def theirs() -> None:
        lab.synthesis_reset()
        lab.synthesis_add_tube(0, *state, glottis)
        lab.synthesis_add_tube(round(duration_s * RATE), *state, glottis)

    def ours() -> None:
        source = Source().waveform(f0_hz=glottis[0], duration_s=duration_s, sample_rate=RATE)
        simulate(tract, source, sample_rate=RATE)

    our_calls, their_calls = calls_per_second(ours, theirs, rounds=rounds)
    return batch * duration_s * our_calls, duration_s * their_calls


def start_up_seconds() -> list[float]:
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache, "NUMBA_NUM_THREADS": "1"}
        for _ in range(2):
            start = time.perf_counter()
            subprocess.run([sys.executable, "-c", FIRST_RUN], env=environment, check=True)
            seconds.append(time.perf_counter() - start)
    return seconds


if __name__ == "__main__":
    run(main)
