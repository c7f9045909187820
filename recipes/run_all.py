"""Run the recipes, and gather their tables into the results page.

Those that only measure accuracy run side by side, each on one core. Those that measure time run
afterwards, one at a time, so leave the machine idle.
"""

import argparse
import os
import platform
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil

RECIPES = Path(__file__).parent
SECTIONS = {
    "Labelling speech": {
        "protocol_z": "From an inventory and no labels (protocol Z)",
        "protocol_t": "New speakers (protocol T)",
        "protocol_a": "One speaker and much audio (protocol A)",
        "protocol_v": "Field word lists (protocol V)",
        "protocol_h": "Vowel tokens (protocol H)",
        "ablation": "What each ingredient is worth",
        "self_training": "When self-training pays",
        "correcting": "Correcting a draft in the editor",
    },
    "Transcripts": {"from_transcripts": "Long recordings, and learning from transcripts"},
    "Measurements": {"protocol_m": "Formants, pitch and tone (protocol M)"},
    "Choosing labels": {
        "protocol_s": "Tokens (protocol S)",
        "suggest_speech": "Unsegmented speech",
    },
    "The learners": {
        "protocol_u": "The papers' splits (protocol U)",
        "protocol_i": "Spoken letters (protocol I)",
        "two_moons": "Two moons",
        "circle_limits": "Limits and the error bound",
        "laplace_beltrami": "Convergence to Laplace–Beltrami",
    },
    "The vocal tract": {
        "tract_validation": "Validation",
        "vowel_shapes": "The built-in vowels",
        "spectrograms": "Synthetic and real sounds",
        "vowel_manifolds": "Vowel manifolds",
        "vowels_on_manifold": "Do real vowels lie on the tubes' manifold?",
        "simulated_vowels": "Real vowels from simulated ones",
    },
    "Stimuli": {
        "continua": "Continua",
        "stops": "The place of stops",
        "vowel_copies": "Copies of recorded vowels",
    },
    "Clusters and geometry": {
        "cluster_accuracy": "Clustering",
        "vowel_dimension": "The dimension of vowels",
        "manifold_measures": "Dimension, reach and geodesics",
        "betti_shapes": "Betti numbers",
        "torus_or_sphere": "Torus or sphere",
    },
    "The shipped weights": {
        "train_priors": "The priors",
        "train_formant_tracker": "The formant tracker",
        "train_boundaries": "The aligner's boundary network",
    },
    "Speed and memory": {
        "protocol_f": "Forced alignment (protocol F)",
        "tracker_speed": "The trackers",
        "encoder_speed": "The encoders",
        "command_speed": "Small jobs, and corrections",
        "scale": "Up to ten hours of audio",
        "learner_speed": "The learners' speed",
        "cluster_speed": "Clustering speed",
        "tract_speed": "The tube solvers' speed",
        "textgrid_speed": "Reading TextGrids",
    },
}
MISSED = {
    "protocol_z": "at most 21 with half of the words labelled, and a calibration error of at most "
    "0.10 with no labels",
    "protocol_v": "`auto` within one point of `ignore` in every language",
    "correcting": "at most half the actions of correcting in file order",
    "protocol_m": "for women, a sum of at most 0.85 of Praat's, an F1 error no larger than "
    "Praat's, and fewer gross errors; and flags that catch 70% of the gross errors while "
    "marking 10% of the tokens",
    "train_priors": "a mean of at most 35 for `field`",
}
"""Targets that the tables do not reach. Remove one when its recipe does."""
NAMES = [name for section in SECTIONS.values() for name in section]
TIMED = SECTIONS["Speed and memory"]
ONE_CORE = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: every recipe")
    parser.add_argument("--out", type=Path, default=Path("results"), help="default: results")
    parser.add_argument("--quick", action="store_true", help="small runs, to see that they work")
    arguments = parser.parse_args()
    names = arguments.names or NAMES
    if unknown := sorted(set(names) - set(NAMES)):
        parser.error(f"no such recipe: {', '.join(unknown)}")

    run = partial(succeeds, ["--out", str(arguments.out), *["--quick"] * arguments.quick])
    untimed = [name for name in names if name not in TIMED]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = dict(zip(untimed, pool.map(run, untimed), strict=True))
    outcomes |= {name: run(name) for name in names if name in TIMED}
    if failed := [name for name, is_done in outcomes.items() if not is_done]:
        sys.exit(f"These recipes failed: {', '.join(failed)}")
    (arguments.out / "results.md").write_text(page(arguments.out), encoding="utf-8")


def succeeds(options: list[str], name: str) -> bool:
    print(f"Running {name}", flush=True)
    environment = os.environ | ({} if name in TIMED else ONE_CORE)
    command = [sys.executable, str(RECIPES / f"{name}.py"), *options]
    return subprocess.run(command, env=environment, stdout=subprocess.DEVNULL).returncode == 0


def page(out: Path) -> str:
    """The tables of every recipe that has written to `out`."""
    parts = [
        "# Results\n",
        "`python recipes/run_all.py` writes this page. [Recipes](recipes.md) has the protocols,\n"
        "the corpora and how the settings were chosen. A target that was missed is stated "
        "under its\ntables.\n",
        f"Hardware: {os.cpu_count()} cores ({platform.machine()}), "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB of memory; "
        f"{platform.system()}, Python {platform.python_version()}.\n",
    ]
    for section, titles in SECTIONS.items():
        parts.append(f"## {section}\n")
        for name, title in titles.items():
            if (tables := out / f"{name}.md").exists():
                text = tables.read_text(encoding="utf-8")
                parts += [f"### {title}\n", f"`python recipes/{name}.py`\n", text]
                parts += [f"**Missed target:** {MISSED[name]}.\n"] if name in MISSED else []
    return "\n".join(parts)


if __name__ == "__main__":
    main()
