"""Fit the built-in vowels' shapes to their published formants.

The package ships the result, so that nobody waits for the fit before a first sound. After changing
a target or the shape model, copy ``vowel_shapes.txt`` from OUT to ``speechmani/tract``.
"""

import numpy as np
from common.recipe import Recipe, run

from speechmani.tract import FORMANT_TARGETS_HZ, VOICES, invert_formants


def main(recipe: Recipe) -> None:
    targets = [list(by_voice.values()) for by_voice in FORMANT_TARGETS_HZ.values()]
    fit = invert_formants(targets, length_cm=[voice.length_cm for voice in VOICES.values()])
    names = [f"{symbol} {voice}" for symbol in FORMANT_TARGETS_HZ for voice in VOICES]
    rows = np.dstack([fit.length_cm, fit.modes]).reshape(len(names), -1)
    lines = ["# vowel, voice, length in cm, and seven modes. Written by recipes/vowel_shapes.py."]
    lines += [
        name + "".join(f" {x:.5f}" for x in row) for name, row in zip(names, rows, strict=True)
    ]
    (recipe.out / "vowel_shapes.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    recipe.table(
        "The built-in vowels: F1 to F3 of the fitted shapes, against the published ones.",
        [
            {"Voice": voice, "Vowels": len(errors), "Largest miss (%)": f"{100 * errors.max():.3f}"}
            for voice, errors in zip(VOICES, fit.error.T, strict=True)
        ],
    )


if __name__ == "__main__":
    run(main)
