import numpy as np
import pandas as pd
import parselmouth
import pytest
import soundfile
from common.praat import tracked_formants
from continua import voice_onset_time_ms
from corpus_files import text

from speechmani import SpeechmaniError, SpeechmaniWarning, jobs
from speechmani.tract import bark, formants


def sounds(folder):
    return [soundfile.read(path) for path in sorted(folder.glob("step-*.wav"))]


@pytest.mark.parametrize("ends", ["iu", "ɛæ"])
def test_steps_are_equal_in_bark_and_level_as_praat_hears_them(tmp_path, ends):
    jobs.continuum(*ends, tmp_path)
    table = pd.read_csv(tmp_path / "continuum.csv")
    assert list(table)[:6] == ["file", "step", "f0_hz", "f1_hz", "f2_hz", "f3_hz"]
    stated = table[["f1_hz", "f2_hz"]].to_numpy()
    found = [tracked_formants(*each, 5000)[:2] for each in sounds(tmp_path)]
    np.testing.assert_allclose(found, stated, rtol=0.05)
    steps = np.linalg.norm(np.diff(bark(stated), axis=0), axis=1)
    np.testing.assert_allclose(steps, steps.mean(), rtol=0.1)
    assert np.ptp([20 * np.log10(samples.std()) for samples, _ in sounds(tmp_path)]) < 0.1


def test_voice_onset_time_varies_and_duration_does_not(tmp_path):
    jobs.continuum("da", "ta", tmp_path, vot_ms=(-60, 80), steps=8)
    found = [voice_onset_time_ms(*each) for each in sounds(tmp_path)]
    assert found == pytest.approx(list(range(-60, 81, 20)), abs=5)
    assert len({len(samples) for samples, _ in sounds(tmp_path)}) == 1


def test_a_grid_crosses_pitch_and_duration(tmp_path):
    jobs.continuum("a", "a", tmp_path, f0_hz=(100, 200), duration_s=(0.1, 0.3), steps=3, grid=True)
    heard = [parselmouth.Sound(*each) for each in sounds(tmp_path)]
    found = [(s.duration, np.median(s.to_pitch().selected_array["frequency"])) for s in heard]
    wanted = [(seconds, hz) for seconds in (0.1, 0.2, 0.3) for hz in (100, 141.4, 200)]
    np.testing.assert_allclose(found, wanted, rtol=0.01)


def test_place_alone_varies_from_pa_to_ka(tmp_path):
    result = jobs.continuum("pa", "ka", tmp_path, steps=3)
    assert result.varied == ("place",)
    assert [row["place"] for row in result.rows] == [0, 1, 2]


def test_shapes_of_ones_own_and_the_listening_test(tmp_path):
    rows = 'vowel,length_cm,area_cm2\n"a""%",9,1\n"a""%",8,7\ni,9,8\ni,7,1\n'
    table = text(tmp_path / "shapes.csv", rows)
    jobs.continuum(f'{table}@a"%', f"{table}@i", tmp_path / "out", steps=3, spacing="shape")
    experiment = parselmouth.read(str(tmp_path / "out/identification.ExperimentMFC"))
    experiment.save_as_text_file(str(tmp_path / "saved"))
    saved = (tmp_path / "saved").read_text()
    assert all(f'"{name}"' in saved for name in ("step-01", "step-03", 'a""%', "i"))


def test_a_copy_has_the_formants_of_its_original_and_can_be_an_end(tmp_path):
    word = tmp_path / "my@word.wav"
    original = jobs.synth(word, "s ɛ m u", voice="woman", f0_hz=[220, 160]).formants_hz
    for place in (f"{word}@ɛ", f"{word}@0.14-0.35"):
        copy = jobs.copy_vowel(place)
        found = formants(copy.tracts, count=3).frequency_hz
        assert np.median(found, axis=0) == pytest.approx(original["ɛ"][:3], rel=0.05)
    longer = formants(copy.scaled_to(1.2 * copy.tracts.total_length_cm[0]).tracts).frequency_hz
    assert longer[:, 1] == pytest.approx(found[:, 1] / 1.2, rel=0.02)
    rows = jobs.continuum(f"{word}@ɛ", f"{word}@u", tmp_path / "out", steps=3).rows
    assert rows[-1]["f2_hz"] == pytest.approx(original["u"][1], rel=0.06)
    assert len({(row["f0_hz"], row["duration_ms"]) for row in rows}) == 1
    assert jobs.synth(tmp_path / "again.wav", copy=f"{word}@ɛ").duration_s == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("ends", "options", "message"),
    [
        (("i", "i"), {}, "two ends are the same"),
        (("ba", "a"), {}, "One end starts with a stop"),
        (("sa", "ba"), {}, "a stop and a vowel"),
        (("i", "u"), {"vot_ms": 20}, "Only a stop"),
        (("ba", "pa"), {"vot_ms": [-0.06, 0.08]}, "not seconds. Give --vot -60,80"),
        (("i", "u"), {"duration_s": 200}, "from 0.03 to 3"),
        (("i", "u"), {"grid": True}, "differ in vowel"),
        (("i", "u"), {"steps": 10**6}, "steps must be"),
        (("i", "u"), {"f0_hz": [100, 110, 120]}, "one for each end"),
        (("i", "lost.wav@a"), {}, "no such file"),
        (("i", "word.wav@o"), {}, "Its labels are: s a"),
        (("i", "word.wav@s"), {}, "Choose a voiced vowel"),
        (("i", "word.wav@0.2-9"), {}, "recording ends at"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(tmp_path, monkeypatch, ends, options, message):
    monkeypatch.chdir(tmp_path)
    jobs.synth("word.wav", "s a")
    with pytest.raises(SpeechmaniError, match=message):
        jobs.continuum(*ends, "out", **options)
    assert not (tmp_path / "out").exists()


def test_an_earlier_runs_steps_are_removed_unless_they_were_changed(tmp_path):
    jobs.continuum("i", "u", tmp_path, steps=4)
    (tmp_path / "step-04.wav").write_bytes(b"edited")
    with pytest.warns(SpeechmaniWarning, match="step-04.wav"):
        jobs.continuum("i", "u", tmp_path, steps=2)
    assert sorted(path.stem[-1] for path in tmp_path.glob("*.wav")) == list("124")
