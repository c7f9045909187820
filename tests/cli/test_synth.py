import numpy as np
import pytest
import soundfile

from speechmani import jobs
from speechmani.corpus import read_annotation, read_corpus, read_table


def test_a_sequence_comes_with_its_exact_textgrid(speechmani, tmp_path):
    out = tmp_path / "nice.wav"
    options = "--duration", "0.1,0.3,0.15", "--f0", "240,180", "--sample-rate", "22050"
    result = speechmani("synth", out, "naIs", "--voice", "woman", "--jitter", "0.01", *options)
    assert result.exit_code == 0, result.stderr
    [tier] = read_annotation(out.with_suffix(".TextGrid"))
    assert [s.label for s in tier.segments] == ["n", "aɪ", "s"]
    assert [s.end for s in tier.segments] == pytest.approx([0.1, 0.4, 0.55], abs=1 / 22_050)
    assert soundfile.info(out).duration == pytest.approx(tier.segments[-1].end, abs=1e-6)


def test_a_vowel_is_made_from_its_formants(speechmani, tmp_path):
    result = speechmani("synth", tmp_path / "v.wav", "--formants", "400,1900,2600")
    assert ["vowel", "400", "1900", "2600"] in [r.split()[:4] for r in result.stdout.splitlines()]


def test_own_shapes_mix_with_built_in_phones_and_stretch(tmp_path):
    table = tmp_path / "shapes.csv"
    table.write_text("vowel,length_cm,area_cm2\ntube,10,3\n", encoding="utf-8")
    result = jobs.synth(tmp_path / "x.wav", "m tube ə", areas=table, length_cm=20)
    assert [s.label for s in result.files[0].segments] == ["m", "tube", "ə"]
    assert result.formants_hz["tube"] == pytest.approx(result.formants_hz["ə"])


def test_a_corpus_reads_back_fully_labelled_and_is_the_same_on_any_threads(tmp_path):
    settings = {"speakers": 2, "utterances": 2, "voice": "man"}
    result = jobs.synth(tmp_path / "a", "i u aɪ m s", jobs=1, **settings)
    again = jobs.synth(tmp_path / "b", "i u aɪ m s", jobs=3, **settings)
    corpus = read_corpus(tmp_path / "a")
    assert not corpus.problems
    assert [r.speaker for r in corpus.recordings] == ["man01", "man01", "man02", "man02"]
    for recording, file, twin in zip(corpus.recordings, result.files, again.files, strict=True):
        assert [s.label for s in recording.segments] == [s.label for s in file.segments]
        np.testing.assert_allclose(
            [s.end for s in recording.segments], [s.end for s in file.segments]
        )
        assert {s.label for s in file.segments} <= {"i", "u", "aɪ", "m", "s", "sil"}
        assert file.path.read_bytes() == twin.path.read_bytes()
    speakers = read_table(tmp_path / "a" / "speakers.csv", ("speaker", "length_cm"))
    assert len({row["length_cm"] for row in speakers}) == 2


def test_a_corpus_never_goes_over_other_files(speechmani, tmp_path):
    (tmp_path / "mine.wav").write_text("mine")
    result = speechmani("synth", tmp_path, "--speakers", "1")
    assert (result.exit_code, "already in use" in result.stderr) == (1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.wav"]


def test_another_sounds_textgrid_is_never_replaced(speechmani, tmp_path):
    labels = tmp_path / "word.TextGrid"
    labels.write_text("mine")
    assert speechmani("synth", tmp_path / "word.wav", "a").exit_code == 1
    assert labels.read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("x.wav", 2, "Give phones"),
        ("x.wav a --f0 high", 2, "not numbers"),
        ("a x.wav", 1, "must end in .wav"),
        ("x.wav qa", 1, "no phone 'q'"),
        ("x.wav a --f0 9000", 1, "Nyquist"),
        ("x.wav a --length nan", 1, "finite"),
        ("x.wav a --jitter 5", 1, "jitter must be from 0 to 0.2"),
        ("x.wav a --formants 500,1500", 1, "not both"),
        ("x.wav a --duration 100", 1, "For 100 ms, give 0.1"),
        ("x.wav a --aspiration 5", 2, "--aspiration"),
        ("x.wav --formants 0.5,1.5", 1, "100 or more"),
        ("x.wav --formants 500,1500 --length 0.175", 1, "from 5 to 50"),
        ("x.wav a --utterances 2", 1, "number of speakers"),
        ("x.wav --areas missing.csv", 1, "missing.csv"),
        ("x.wav --speakers 2", 1, "folder"),
        ("x --speakers 2 --f0 100", 1, "drawn at random"),
        ("x m s --speakers 2", 1, "at least one vowel"),
        ("x a --speakers 2 --sample-rate 8", 1, "sample_rate"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(
    speechmani, tmp_path, monkeypatch, arguments, status, message
):
    monkeypatch.chdir(tmp_path)
    result = speechmani("synth", *arguments.split())
    assert (result.exit_code, message in result.stderr) == (status, True), result.stderr
    assert not list(tmp_path.iterdir())
