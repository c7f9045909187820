import pytest

pytestmark = pytest.mark.slow


def test_tract_validation(quick_recipe, data):
    pytest.importorskip("parselmouth")
    data("area-functions"), data("hillenbrand")
    agreement, recorded, tracked, inverted = quick_recipe("tract_validation")
    for row, limit in zip(agreement, [1e-9, 1e-3, 1e-3, 5e-3, 5e-3], strict=True):
        assert float(row["Largest error"]) < limit, row
    for row, limit in zip(recorded[:2], [8, 6], strict=True):
        assert float(row["Mean error (%)"]) < limit
    for formant, limit in {"F1": 9, "F2": 3, "F3": 3}.items():
        assert float(tracked[-1][formant]) < limit
    assert max(float(row["Largest error (%)"]) for row in inverted) < 0.5


def test_spectrograms(quick_recipe, data):
    data("timit-sample")
    [rows] = quick_recipe("spectrograms")
    nearest = {row["Phone"]: row["Nearest real phone"] for row in rows}
    assert [nearest[phone] for phone in "sʃf"] == list("sʃf")
    assert max(float(row["Distance (dB)"]) for row in rows) < 10.5
    assert {nearest["m"], nearest["n"]} <= {"m", "n"}


def test_vowel_manifolds(quick_recipe, data):
    data("hillenbrand")
    [rows] = quick_recipe("vowel_manifolds")
    for row in rows:
        assert float(row["Measured dimension"]) == pytest.approx(int(row["Parameters"]), rel=0.25)
        assert int(row["Components"]) > 3 * int(row["Parameters"])


def test_simulated_vowels(quick_recipe, data):
    data("peterson-barney"), data("hillenbrand")
    [rows] = quick_recipe("simulated_vowels")
    assert min(float(row["Accuracy (%)"]) for row in rows) > 75


def test_real_vowels_lie_near_the_tubes(quick_recipe, data):
    data("hillenbrand")
    [rows] = quick_recipe("vowels_on_manifold")
    assert all(float(row["tubes, curved"]) < float(row["Spread"]) / 4 for row in rows)


def test_stops(quick_recipe, data, whisper):
    data("timit-sample")
    [rows] = quick_recipe("stops")
    assert float(rows[-1]["all"]) > 70


def test_vowel_copies(quick_recipe, data, whisper):
    data("hillenbrand")
    [copy, *_], [_, copies] = quick_recipe("vowel_copies")
    assert max(float(copy[f"F{n}"]) for n in (1, 2, 3)) < 6
    assert float(copies["Named rightly (%)"]) > 70
