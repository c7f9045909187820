import numpy as np
import soundfile

from speechmani import jobs
from speechmani.corpus import read_table


def test_points_parameters_and_sounds_belong_together(speechmani, tmp_path):
    result = speechmani("manifold", "two-tube", tmp_path, "--points", "50", "--f0", "200")
    assert result.exit_code == 0, result.stderr
    points = np.load(tmp_path / "points.npy")
    assert points.shape == (50, 25)
    np.testing.assert_allclose(points, 20 * np.log10(np.abs(np.load(tmp_path / "harmonics.npy"))))
    row = read_table(tmp_path / "parameters.csv", ("point", "log_area_ratio", "f1", "sound"))[17]
    sound, _ = soundfile.read(tmp_path / row["sound"])
    levels = 20 * np.log10(np.abs(np.fft.rfft(sound[800:4000]))[40::40][:25])
    assert np.ptp(levels - points[17]) < 1


def test_real_vowels_are_covered_or_not_and_a_rerun_leaves_no_old_sounds(tmp_path):
    table, out = tmp_path / "vowels.csv", tmp_path / "out"
    table.write_text("vowel,f1,f2\n$\\ə_$,500,1500\n<i>,300,2300\n", encoding="utf-8")
    jobs.manifold("one-tube", out, points=100)
    (out / "sounds" / "mine.wav").touch()
    result = jobs.manifold("one-tube", out, points=50, vowels=table, lossless=True)
    assert result.coverage == 0.5
    assert "50% have a point within 5%" in result.report.read_text(encoding="utf-8")
    assert [(out / "sounds" / n).exists() for n in ("point-00099.wav", "mine.wav")] == [False, True]


def test_consonants_and_pauses_are_not_vowels(tmp_path):
    table = tmp_path / "measurements.csv"
    table.write_text("label,f1_hz,f2_hz\nAH0,500,1500\nN,250,1700\nS,900,1900\nsil,300,2900\n")
    result = jobs.manifold("one-tube", tmp_path / "out", points=50, vowels=table, lossless=True)
    assert result.coverage == 1


def test_a_refused_manifold_leaves_no_folder(speechmani, tmp_path):
    result = speechmani("manifold", "one-tube", tmp_path / "out", "--dimension", "3")
    assert (result.exit_code, "has dimension 1" in result.stderr) == (1, True)
    assert not list(tmp_path.iterdir())


def test_the_table_of_vowels_is_never_replaced(speechmani, tmp_path):
    table = tmp_path / "parameters.csv"
    table.write_text("f1,f2\n500,1500\n")
    assert speechmani("manifold", "one-tube", tmp_path, "--vowels", table).exit_code == 1
    assert table.read_text() == "f1,f2\n500,1500\n"
