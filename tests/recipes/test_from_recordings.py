"""The recipes on priors, alignment and measurements, held to what a quick run gives."""

import pytest
from correcting import actions_between

from speechmani import Segment


def test_protocol_z(quick_recipe, data, whisper):
    [rows] = quick_recipe("protocol_z", "--data", data("voxangeles").parent)
    errors = {(row["learner"], row["labelled words"]): float(row["mean"]) for row in rows}
    assert errors["default", "0"] < 35
    assert errors["default", "5"] < errors["labels alone", "5"] - 20


def test_protocol_f(quick_recipe, data):
    [[ours, plain, hawaiian, _]] = quick_recipe("protocol_f", "--data", data("timit-sample").parent)
    assert float(ours["Mean error (ms)"]) < min(12.5, float(plain["Mean error (ms)"]))
    assert float(hawaiian["Within 20 ms (%)"]) > 76


def test_one_long_file(quick_recipe, data):
    [[whole, damaged]] = quick_recipe("from_transcripts", "--data", data("arctic-slt").parent)
    assert whole["Speakers found"] == "1"
    assert float(whole["Within 20 ms (%)"]) > 98
    assert float(damaged["Within 20 ms (%)"]) > 95


def test_protocol_m(quick_recipe, data):
    tables = quick_recipe("protocol_m", "--data", data("vtr").parent)
    vtr, _, vowels, _, [intensity], pitches, [tones] = tables
    assert float(intensity["Within 1 dB (%)"]) >= 95
    assert all(float(row["Sum over Praat's"]) < 0.87 for row in vtr[::2])
    gross = [float(row["Gross formants (%)"]) for row in vowels]
    assert sum(gross[::2]) < sum(gross[1::2])
    assert all(float(row["speechmani F1"]) < min(4, float(row["Praat F1"])) for row in pitches)
    assert float(tones["Default"].split()[0]) > 90


def test_protocol_o(quick_recipe, data):
    tables = quick_recipe("protocol_o", "--data", data("vot").parent)
    marked, prevoiced, [simulated], voicesauce, vowels = tables
    assert all(float(row["5 ms"].split()[0]) >= 75 for row in marked)
    assert float(prevoiced[-1]["Negative (%)"]) > 80
    assert float(simulated["5 ms"]) >= 90
    assert float(voicesauce[0]["Median absolute difference (dB)"]) < 1
    assert float(voicesauce[-1]["Correlation"]) >= 0.85
    assert float(vowels[-1]["Corrected"]) <= 1.5


def test_the_network_for_stops_learns(quick_recipe):
    pytest.importorskip("torch", reason="needs the neural extra")
    [[last]] = quick_recipe("train_stop_events")
    assert float(last["voiced"]) < 0.5  # A guess costs log(2) = 0.69.


def test_the_formant_tracker_learns(quick_recipe):
    pytest.importorskip("torch", reason="needs the neural extra")
    [[last]] = quick_recipe("train_formant_tracker")
    assert float(last["frequency"]) < 3.8  # A guess costs log(96) = 4.6.


def test_correcting_a_draft_beats_labelling_from_nothing(quick_recipe, data, whisper):
    [hawaiian], *_ = quick_recipe("correcting", "--data", data("voxangeles").parent)
    assert float(hawaiian["Next / from nothing"]) < 0.25


def test_each_kind_of_action_is_counted():
    def tier(labels, *edges):
        return [Segment(*each) for each in zip(edges, edges[1:], labels, strict=False)]

    truth = tier("abc", 0, 1, 2, 3)
    drafts = {
        0: tier("abc", 0, 1.01, 2, 3),
        1: tier("abxc", 0, 1, 1.5, 2, 3),
        2: tier("ac", 0, 2, 3),
        3: tier("axy", 0, 1.1, 2, 3),
    }
    assert [actions_between(draft, truth) for draft in drafts.values()] == list(drafts)


def test_misfits(quick_recipe, data):
    found = quick_recipe("misfits", "--data", data("voxangeles").parent)
    (own, half), (whisper, _), (*_, all_wrong) = found
    assert float(half["Confidence"]) < float(half["Accuracy"]) + 0.15 < float(own["Confidence"])
    assert (own["Warnings"], half["Warnings"]) == ("0", "1")
    assert (whisper["noise"], whisper["speech lost"]) == ("0.0", "0.00")
    assert all_wrong["Wrong ones caught"] == "54 of 54"


def test_label_boundaries(quick_recipe, data):
    [rows] = quick_recipe("label_boundaries", "--data", data("voxangeles").parent)
    for row in rows:
        assert float(row["Mean error with (ms)"]) < float(row["Mean error without (ms)"]) - 1
