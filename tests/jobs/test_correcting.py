"""Label, correct, and run the same command again."""

import csv
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pympi
import pytest
from corpus_files import eaf, eaf_tier

from speechmani import SpeechmaniError, SpeechmaniWarning, jobs
from speechmani.corpus import Tier, read_annotation, read_corpus, write_annotation
from speechmani.phones import score_segments

pytestmark = pytest.mark.usefixtures("few_landmarks")
QUICK = {"features": "mfcc", "unlabelled": "ignore"}


def checked_rows(out):
    with (out / "segments.csv").open(encoding="utf-8") as file:
        return [row["label"] for row in csv.DictReader(file) if row["source"] == "checked"]


def rename_first(path, old, new):
    before, tier, after = path.read_text("utf-8").partition('"predicted"')
    path.write_text(before + tier + after.replace(old, new, 1), "utf-8")


def test_a_correction_is_kept_and_serves_other_commands(recordings, tmp_path):
    out = tmp_path / "out"
    phone = jobs.label(recordings, out, **QUICK).segments["man01/002.wav"][1].label
    rename_first(out / "man01/002.TextGrid", f'"{phone}"', '"ɣ"')
    for _ in range(2):
        assert jobs.label(recordings, out, **QUICK).checked == 1
        assert checked_rows(out) == ["ɣ"]
    assert "ɣ" in jobs.train(recordings, tmp_path / "a.model", labels=out, **QUICK).phones
    with pytest.warns(SpeechmaniWarning, match=r"Of \d+ labels, 1 had been checked"):
        jobs.train(recordings, tmp_path / "a.model", labels=out, tier="predicted", **QUICK)


@pytest.mark.slow
def test_corrections_teach_as_much_as_labels(data, tmp_path):
    truth = [each for each in read_corpus(data("voxangeles") / "haw").recordings if each.segments]
    given, corrected, rest = truth[:5], truth[5:15], truth[15:]

    def corpus(name, labelled):
        (folder := tmp_path / name).mkdir()
        for path in [r.path for r in truth] + [r.label_files[0] for r in labelled]:
            shutil.copyfile(path, folder / path.name)
        return folder

    def error(result):
        found = [result.segments[each.name] for each in rest]
        return score_segments([each.segments for each in rest], found).phone_error_rate

    few, out = corpus("few", given), tmp_path / "out"
    before = error(jobs.label(few, out, features="mfcc"))
    for each in corrected:
        marks = Tier("checked", tuple(replace(s, label="ok") for s in each.segments))
        tiers = [Tier("predicted", each.segments), marks]
        write_annotation(
            (out / each.name).with_suffix(".TextGrid"), tiers, duration_s=each.duration_s
        )
    expected = error(jobs.label(corpus("more", given + corrected), tmp_path / "b", features="mfcc"))
    assert error(jobs.label(few, out, features="mfcc")) == pytest.approx(expected, abs=0.01)
    assert expected < before - 0.05


@pytest.mark.filterwarnings("ignore:Transcripts were seen")
def test_an_elan_file_keeps_its_structure_and_the_corrections_made_in_it(recordings, tmp_path):
    glosses = eaf_tier("gloss", (2, 'ANNOTATION_REF="a1"', "the first one"), parent="text")
    text = eaf_tier("text", (1, 1, 2, "si ma su")).replace("<TIER ", '<TIER PARTICIPANT="Ana" ')
    original = eaf(recordings / "man01/002.eaf", [100, 900], text + glosses)
    ours = (out := tmp_path / "out") / "man01/002.eaf"

    def label():
        return jobs.label(recordings, out, format="eaf", **QUICK).segments["man01/002.wav"]

    def tier_xml(path):
        tiers = ElementTree.parse(path).findall("TIER")
        return [ElementTree.canonicalize(ElementTree.tostring(t), strip_text=True) for t in tiers]

    phone = label()[1].label
    assert tier_xml(ours)[:-1] == tier_xml(original)
    assert read_annotation(ours)[:-1] == read_annotation(original)
    rename_first(ours, f">{phone}<", ">ɣ<")
    ours.write_text(ours.read_text("utf-8").replace("the first one", "my own gloss"), "utf-8")
    for _ in range(2):
        assert label()[1].label == "ɣ"
        assert checked_rows(out) == ["ɣ"]
        assert read_annotation(ours)[1].segments[0].label == "my own gloss"

    new = pympi.Eaf(str(out / "man01/003.eaf"))
    assert new.media_descriptors[0]["RELATIVE_MEDIA_URL"] == "../../recordings/man01/003.wav"
    assert new.get_annotation_data_for_tier("predicted")


def test_convert_takes_a_folder_and_spares_what_it_did_not_write(recordings, tmp_path):
    out = tmp_path / "elan"
    for _ in range(2):
        assert jobs.convert(recordings, out, to="eaf").tiers == ("phones",)
    assert len(list(out.glob("*/001.eaf"))) == 3
    (mine := tmp_path / "mine.csv").write_text("hours of work")
    with pytest.raises(SpeechmaniError, match="did not write"):
        jobs.convert(out / "man01/001.eaf", mine)
    assert mine.read_text() == "hours of work"
    jobs.convert(out / "man01/001.eaf", mine, overwrite=True)
    assert mine.read_text().startswith("tier,start")


def test_features_spare_the_users_own_arrays(recordings):
    np.save(mine := recordings / "man01/001.npy", np.arange(3))
    with pytest.raises(SpeechmaniError, match=r"001\.npy.*did not write"):
        jobs.features(recordings, recordings)
    assert np.load(mine).tolist() == [0, 1, 2]
