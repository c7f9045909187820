"""What the check for several voices and `speakers` say of flat folders, and the check's cost."""

import math
import os
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from common.recipe import Recipe, run
from matplotlib.figure import Figure

from speechmani import SpeechmaniError, jobs, read_corpus
from speechmani.base import report_progress
from speechmani.corpus import Recording
from speechmani.speakers import check_voices

CHECK = "Listening for several voices"
ARCTIC_FILES = 120
MOST_FILES = 340


def main(recipe: Recipe) -> None:
    languages = sorted({path.parent for path in recipe.corpus("voxangeles").rglob("*.TextGrid")})
    folders = {f"`voxangeles`, {each.name}": each for each in languages[: 1 if recipe.quick else 9]}
    for name in () if recipe.quick else ("arctic-slt", "mandarin-tones", "hillenbrand"):
        folders[f"`{name}`"] = recipe.corpus(name)
    heard, seconds = [], []
    for name, path in folders.items():
        recordings, began = read_corpus(path).recordings, time.process_time()
        heard.append({"corpus": name, "the check": check_voices(recordings).name.lower()})
        seconds.append(time.process_time() - began)
        some = recordings[:: math.ceil(len(recordings) / MOST_FILES)]
        heard[-1] |= {"files given to `speakers`": f"{len(some)} of {len(recordings)}"}
        heard[-1] |= {"`speakers` finds": found_by_speakers(some)}
    recipe.table("Flat folders. Hillenbrand's 139 speakers say one word in each file.", heard)
    figure = Figure((6, 3), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "processor time of the check (s)"})
    axes.barh([name.replace("`", "") for name in folders], seconds)
    recipe.figure(figure)
    if not recipe.quick:
        rows = [cost("Hawaiian words", next(each for each in languages if each.name == "haw"), 999)]
        rows.append(cost("`arctic-slt`", recipe.corpus("arctic-slt"), ARCTIC_FILES))
        recipe.table("`label` from an inventory, with an empty cache: processor seconds.", rows)


def found_by_speakers(recordings: Iterable[Recording]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            found = jobs.speakers(flat_folder(recordings, scratch), Path(scratch, "out"))
        except SpeechmaniError as error:
            if "several voices were heard" in str(error):
                return "several, which it refuses to sort"
            raise
    return str(len(found.spoken_s))


def flat_folder(recordings: Iterable[Recording], scratch: str) -> Path:
    (flat := Path(scratch, "flat")).mkdir()
    for each in recordings:
        shutil.copy(each.path, flat)
    return flat


def cost(name: str, folder: Path, files: int) -> dict[str, str]:
    recordings, seconds = read_corpus(folder).recordings[:files], Counter[str]()

    def timed(items: Iterable[object], description: str, total: int | None) -> Iterator[object]:
        began = time.process_time()
        yield from items
        seconds[description] += time.process_time() - began

    phones = sorted({phone.label for each in recordings for phone in each.segments})
    with tempfile.TemporaryDirectory() as scratch, report_progress(timed):
        os.environ["SPEECHMANI_CACHE"] = str(Path(scratch, "cache"))
        flat, began = flat_folder(recordings, scratch), time.process_time()
        jobs.label(flat, Path(scratch, "out"), inventory=phones)
        rest_s = time.process_time() - began - seconds[CHECK]
    return {
        "corpus": name,
        "minutes": f"{sum(each.duration_s for each in recordings) / 60:.1f}",
        "without the check": f"{rest_s:.1f}",
        "the check": f"{seconds[CHECK]:.1f}",
        "added (%)": f"{100 * seconds[CHECK] / rest_s:.0f}",
    }


if __name__ == "__main__":
    run(main)
