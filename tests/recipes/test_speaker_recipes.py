"""The recipes on who speaks when, and the scores that they report."""

import pytest
from common.conversations import errors

from speechmani import Segment


def turn(start, end, speaker):
    return Segment(start, end, speaker, speaker=speaker)


def test_the_diarization_error_of_a_worked_example():
    truth = [turn(0, 6, "Ann"), turn(5, 9, "Carl")]
    found = errors(truth, [turn(0, 7, "b"), turn(7, 11, "a")], marked=())
    assert (found.missed, found.false, found.confused) == pytest.approx((10, 20, 10))
    assert found.wrong == pytest.approx(100 / 8)


def test_a_marked_name_is_matched_only_with_itself():
    truth = [turn(0, 5, "Ann"), turn(5, 10, "Carl")]
    swapped = [turn(0, 5, "Carl"), turn(5, 10, "Ann")]
    assert errors(truth, swapped, marked=()).wrong == 0
    assert errors(truth, swapped, marked=[turn(0, 1, "Ann")]).wrong == 100


def test_protocol_d(quick_recipe, data, whisper):
    [telephone, _], _ = quick_recipe("protocol_d", "--data", data("conversation").parent)
    assert float(telephone["5 s of each"]) < 5
    assert float(telephone["nothing"]) < 10


def test_long_conversation(quick_recipe, data, whisper):
    costs, rates = quick_recipe("long_conversation", "--data", data("mboshi").parent)
    assert float(costs[1]["wrong speaker (%)"]) < 30
    assert all(float(row["phone error rate (%)"]) < 70 for row in rates)


def test_train_speaker_test(quick_recipe, data, whisper):
    pytest.importorskip("parselmouth")
    *_, weights, _ = quick_recipe("train_speaker_test", "--data", data("mboshi").parent)
    assert [row["evidence"] for row in weights][-1] == "contrast"


def test_one_voice(quick_recipe, data, whisper):
    [[greek]] = quick_recipe("one_voice", "--data", data("voxangeles").parent)
    assert (greek["the check"], greek["`speakers` finds"]) == ("one", "1")
