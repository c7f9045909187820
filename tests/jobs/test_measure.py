import shutil
import subprocess

import numpy as np
import openpyxl
import pandas
import pytest
from corpus_files import grid, sound

from speechmani import Segment, SpeechmaniError, SpeechmaniWarning, jobs, read_corpus, tract
from speechmani.corpus import (
    Results,
    Tier,
    read_annotation,
    write_annotation,
    write_audio,
    write_table,
)

COLUMNS = "file,speaker,start,end,label,word,previous,next,duration_ms,f0_hz,f1_hz,f2_hz,f3_hz"


@pytest.fixture
def take(tmp_path):
    sound(tmp_path / "corpus/take.wav", tract.speak("ɛ s i", duration_s=[0.3, 0.3, 0.4]).samples)
    phones = [(0, 0.3, "ɛ"), (0.3, 0.6, "s"), (0.6, 0.9, "i"), (0.9, 1, "=1+1")]
    grid(tmp_path / "corpus/take.TextGrid", words=[(0, 1, "ɛsi")], phones=phones)
    return tmp_path / "corpus"


def test_the_table_the_tracks_and_the_workbook(take, tmp_path):
    result = jobs.measure(take, out := tmp_path / "out", points="20,80", tracks=True)
    assert result.table.read_text("utf-8").startswith(COLUMNS)
    table = pandas.read_csv(result.table)
    vowel, fricative = table.iloc[0], table.iloc[1]
    assert (vowel.label, vowel.word, vowel.next, vowel.source) == ("ɛ", "ɛsi", "s", "given")
    assert [vowel.f0_hz, vowel.f1_hz, vowel.f2_hz_20] == pytest.approx([131, 588, 1803], rel=0.05)
    assert np.isnan([fricative.f0_hz, vowel.cog_hz]).all()
    assert fricative.cog_hz > 3500
    tracks = pandas.read_csv(out / "take.tracks.csv")
    assert (len(tracks), tracks.f1_hz[15]) == (100, pytest.approx(vowel.f1_hz, rel=0.02))
    cell = openpyxl.load_workbook(out / "measurements.xlsx").active["E5"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    assert (out / "figures/vowels-corpus.pdf").exists()


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_r_reads_the_table(take, tmp_path):
    table = jobs.measure(take, tmp_path / "out").table
    script = 't <- read.csv(commandArgs(TRUE), encoding="UTF-8")\n'
    script += "cat(utf8ToInt(t$label[1]), class(t$f1_hz))"
    found = subprocess.run(
        ["Rscript", "-e", script, table], capture_output=True, text=True, check=True
    )
    assert found.stdout == f"{ord('ɛ')} numeric"


@pytest.mark.usefixtures("few_landmarks")
def test_results_bring_their_source_and_confidence(recordings, tmp_path):
    report = jobs.label(recordings, out := tmp_path / "out").report.read_bytes()
    elsewhere = jobs.measure(recordings, tmp_path / "m", labels=out).to_pandas()
    assert set(zip(elsewhere.source, elsewhere.confidence.isna(), strict=True)) == {
        ("given", True),
        ("predicted", False),
    }
    assert jobs.measure(recordings, out).to_pandas().equals(elsewhere)
    assert (out / "report.html").read_bytes() == report


def test_a_tier_that_was_added_to_the_results_is_a_column(tmp_path):
    sound(tmp_path / "corpus/take.wav", tract.speak("a i").samples)
    [take] = read_corpus(tmp_path / "corpus").recordings
    phones = [Segment(0, 0.25, "a", 0.9), Segment(0.25, 0.5, "i", 0.9)]
    Results(out := tmp_path / "out", [take]).write([take.with_segments(phones)], ["phones"])
    style = Tier("style", (Segment(0, 0.25, "read"),))
    write_annotation(out / "take.TextGrid", [*read_annotation(out / "take.TextGrid"), style])
    assert jobs.measure(tmp_path / "corpus", out).columns["style"] == ["read", None]


def test_results_of_trimmed_audio_are_not_measured(tmp_path):
    for name, phones in {"one": "a i", "two": "u a"}.items():
        sound(tmp_path / f"corpus/{name}.wav", tract.speak(phones).samples)
    takes = read_corpus(corpus := tmp_path / "corpus").recordings
    drafts = [take.with_segments([Segment(0, 0.25, "a", 0.9)]) for take in takes]
    Results(results := tmp_path / "results", takes).write(drafts, ["phones"])
    sound(corpus / "one.wav", tract.speak("a i").samples[1600:])
    with pytest.raises(SpeechmaniError, match="replaced or trimmed"):
        jobs.measure(corpus, tmp_path / "out", labels=results, strict=True)
    with pytest.warns(SpeechmaniWarning, match="one.wav has been replaced or trimmed"):
        assert jobs.measure(corpus, tmp_path / "out", labels=results).columns["file"] == ["two.wav"]


def test_a_label_past_the_end_is_reported_and_the_others_are_measured(take, tmp_path):
    grid(take / "take.TextGrid", [(0, 0.3, "ɛ"), (0.3, 0.6, "s"), (0.9, 1.5, "i")], span=(0, 1.5))
    with pytest.warns(SpeechmaniWarning, match="past the end .* 'i' at 0.9"):
        assert jobs.measure(take, tmp_path / "out").columns["label"] == ["ɛ", "s"]


@pytest.mark.parametrize("points", ["0.2,0.5", "0,0.5,1", "20,x", "120"])
def test_points_are_percentages(take, tmp_path, points):
    with pytest.raises(SpeechmaniError, match="percentages"):
        jobs.measure(take, tmp_path / "out", points=points)


@pytest.mark.usefixtures("few_landmarks")
def test_pitch_joins_the_features_when_the_labels_follow_it(tmp_path):
    contours = {"up": [100, 140], "down": [140, 100], "dip": [135, 100, 135]}
    said = [(vowel, tone) for vowel in "iɛæɑɔuɝ" for tone in contours]
    for number, (vowel, tone) in enumerate(said):
        samples = tract.synthesize(tract.phone_tract(vowel), f0_hz=contours[tone], duration_s=0.3)
        write_audio(tmp_path / f"corpus/{number:02}.wav", samples, 16000)
    rows = [[f"{n:02}.wav", tone if n < 9 else None] for n, (_, tone) in enumerate(said)]
    write_table(tmp_path / "tones.csv", ["file", "label"], rows)
    jobs.train(tmp_path / "corpus", tmp_path / "tones.model", labels=tmp_path / "tones.csv")
    result = jobs.label(
        tmp_path / "corpus",
        tmp_path / "out",
        labels=tmp_path / "tones.csv",
        model=tmp_path / "tones.model",
    )
    assert [tier[0].label for tier in result.segments.values()] == [tone for _, tone in said]
