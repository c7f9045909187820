"""Published vocal-tract shapes, and Hillenbrand's measurements, as the recipes use them."""

import re
from pathlib import Path

import numpy as np

from speechmani.corpus import read_area_functions, read_table
from speechmani.tract import Tract

STORY, FANT = "story1996", "fant1960"
GROUPS = {"m": "man", "w": "woman", "b": "child", "g": "child"}
HILLENBRAND_IPA = {
    "iy": "i", "ih": "ɪ", "ei": "e", "eh": "ɛ", "ae": "æ", "ah": "ɑ",
    "aw": "ɔ", "oa": "o", "oo": "ʊ", "uw": "u", "uh": "ʌ", "er": "ɝ",
}  # fmt: skip


def shapes(folder: Path, dataset: str) -> dict[str, Tract]:
    return read_area_functions(folder / f"{dataset}.csv")


def recorded_formants(folder: Path, dataset: str) -> dict[str, list[float]]:
    """F1 to F3 of the speech of the people whose shapes these are."""
    rows = read_table(
        folder / "published_formants.csv", ("dataset", "kind", "vowel", "f1", "f2", "f3")
    )
    return {
        row["vowel"]: [float(row[f"f{n}"]) for n in (1, 2, 3)]
        for row in rows
        if (row["dataset"], row["kind"]) == (dataset, "natural")
    }


def hillenbrand_measurements(folder: Path) -> dict[str, np.ndarray]:
    """By file stem: duration in ms, f0, steady F1 to F4, and F1 to F3 at 20, 50 and 80%."""
    text = (next(folder.rglob("vowdata.dat"), None) or folder / "vowdata.dat").read_text("ascii")
    return {
        stem: np.array([float(value) or np.nan for value in values.split()])
        for stem, values in re.findall(r"^([mwbg]\d\d\w\w) +(.*)", text, re.M)
    }


def hillenbrand_formants(folder: Path) -> dict[tuple[str, str], np.ndarray]:
    """Each token's steady-state F1 to F3, by voice and IPA symbol. NaN is not measured."""
    tokens: dict[tuple[str, str], list[np.ndarray]] = {}
    for stem, values in hillenbrand_measurements(folder).items():
        tokens.setdefault((GROUPS[stem[0]], HILLENBRAND_IPA[stem[3:]]), []).append(values[2:5])
    return {key: np.array(rows) for key, rows in tokens.items()}
