import shutil

import pytest

pytestmark = pytest.mark.usefixtures("few_landmarks")


def mean(cell):
    return float(cell.split()[0])


def test_protocol_t_gains_from_the_unlabelled_audio(quick_recipe, data):
    folder = data("timit-sample")
    (_, ours, baseline), _ = quick_recipe("protocol_t", "--data", folder)
    assert baseline["learner"] == "supervised"
    assert mean(ours["phone error rate"]) < min(68.5, mean(baseline["phone error rate"]) - 1)
    assert mean(ours["boundary F1"]) > 66


def test_protocol_t_takes_the_core_test_set_from_full_timit(quick_recipe, data, tmp_path):
    places = {
        "dr1-fvmh0": "TRAIN/DR1/FVMH0",
        "dr1-mcpm0": "TEST/DR1/MDAB0",
        "dr2-faem0": "TEST/DR2/FXYZ0",
    }
    for speaker, place in places.items():
        (folder := tmp_path / "TIMIT" / place).mkdir(parents=True)
        for path in (data("timit-sample") / speaker).glob("s[ax]*"):
            if path.suffix != ".sph":
                shutil.copyfile(path, folder / path.name.upper())
    (ours, *_), _ = quick_recipe("protocol_t", "--data", tmp_path / "TIMIT")
    assert "5 training and 5 test utterances" in (tmp_path / "protocol_t.md").read_text("utf-8")
    assert mean(ours["token accuracy"]) > 37


def test_protocol_a_varies_the_unlabelled_audio(quick_recipe, data):
    _, _, amounts = quick_recipe("protocol_a", "--data", data("arctic-slt"))
    assert [row["unlabelled utterances"] for row in amounts] == ["0", "17"]
    none, some = (mean(row["phone error rate"]) for row in amounts)
    assert some < min(68, none - 1)


def test_protocol_v_keeps_phones_out_of_the_pauses(quick_recipe, data):
    [(greek, _)] = quick_recipe("protocol_v", "--data", data("voxangeles"))
    assert float(greek["auto: phone error rate"]) < 36
    assert float(greek["auto: empty time"]) < 1


def test_the_ablation_switches_each_ingredient_off(quick_recipe, data):
    [(whole, *others)] = quick_recipe("ablation", "--data", data("arctic-slt").parent)
    rises = {row["without"]: float(row["ARCTIC, 3 labelled"]) for row in others}
    assert mean(whole["ARCTIC, 3 labelled"]) < 45
    assert sum(rise != 0 for rise in rises.values()) >= 3


def test_self_training_pays_with_a_hundred_labels(quick_recipe, data):
    [[row]] = quick_recipe("self_training", "--data", data("arctic-slt"))
    assert mean(row["gain"]) > 0
