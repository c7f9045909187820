"""Results folders of earlier releases, in which users have worked. They are never written again.

`format-2/aligned` holds a draft, in which m became n, and beside it an alignment, in which a became
ɑ. After the last run a word was changed in the TextGrid, a phone in ELAN, and one in the table.
"""

import shutil
import warnings
from pathlib import Path

import pytest
from results_files import Praat, open_table, tiers_of

from speechmani import jobs, read_corpus
from speechmani.corpus import Results

HERE = Path(__file__).parent
STORED = HERE / "format-2"
PHONES = "n ɑ s u s e s i s i s i s i s o"


def opened(stored, name):
    [take] = read_corpus(
        stored / "recordings", labels=stored / name, keep_predictions=True
    ).recordings
    return take


def test_every_correction_of_a_draft_and_an_alignment_is_there():
    take = opened(STORED, "aligned")
    spoken = [phone for phone in take.segments if phone.label not in ("", "sil")]
    assert [phone.label for phone in spoken] == PHONES.split()
    assert [phone.label for phone in spoken if phone.source == "checked"] == ["n", "ɑ", "e", "o"]
    assert [word.label for word in take.words] == ["masu", "sisisi", "shishisu"]


def test_its_files_come_to_agree_and_an_old_window_undoes_nothing(tmp_path):
    out = shutil.copytree(STORED / "aligned", tmp_path / "out")
    window, recordings = Praat(out / "take.TextGrid"), read_corpus(STORED / "recordings").recordings
    for _ in range(2):
        Results(out, recordings).write([])
        for tiers in (tiers_of(out / "take.TextGrid"), tiers_of(out / "take.eaf")):
            assert list(tiers) == ["words", "phones", "checked"]
            assert [label for *_, label in tiers["phones"] if label != "sil"] == PHONES.split()
        rows = [row for row in open_table(out) if row["label"] != "sil"]
        assert [row["label"] for row in rows] == PHONES.split()
        assert sum(row["source"] == "checked" for row in rows) == 4
        window.save()


def test_a_model_and_a_folder_of_format_3_work_as_they_did(tmp_path):
    stored, recordings = HERE / "phones-format-3", STORED / "recordings"
    expected = [row["label"] for row in open_table(stored)]
    jobs.label(recordings, tmp_path / "new", model=stored / "phones.model")
    assert [row["label"] for row in open_table(tmp_path / "new")] == expected
    out = shutil.copytree(stored / "results", tmp_path / "out")
    shutil.copyfile(stored / "first.TextGrid", out / "take.TextGrid")  # from before the correction
    Results(out, read_corpus(recordings).recordings).write([])
    assert [row["label"] for row in open_table(out) if row["source"] == "checked"] == ["ɑ"]


@pytest.mark.parametrize("stored", sorted(HERE.glob("format-*")), ids=lambda path: path.name)
def test_a_folder_opens_whole_after_its_audio_has_moved(stored, tmp_path):
    shutil.copytree(stored / "recordings", tmp_path / "recordings" / "ana")
    shutil.copytree(stored / "results", tmp_path / "results")
    with warnings.catch_warnings(action="error"):
        found = opened(tmp_path, "results").segments
    assert [(s.label, s.source, round(s.start, 4)) for s in found if s.label] == [
        (row["label"], row["source"], round(float(row["start"]), 4))
        for row in open_table(stored / "results")
    ]
