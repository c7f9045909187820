import shutil
from dataclasses import replace

import numpy as np
import parselmouth
import pytest
from scipy import special

from speechmani import (
    PhoneLabeller,
    Recording,
    Segment,
    jobs,
    read_corpus,
)
from speechmani.corpus import Inventory, read_annotation
from speechmani.features import Mfcc, Whisper, extract_frames
from speechmani.phones import Learning, Trainer, load_prior, score_segments
from speechmani.phones.prior._network import HIDDEN, REACH, PriorNetwork
from speechmani.phones.prior._scores import PriorScores
from speechmani.phones.prior._training import CLOSURE_WEIGHT, Minibatch, cross_entropy
from speechmani.phones.train._labels import Labels

pytestmark = pytest.mark.usefixtures("few_landmarks")
PHONES = "i a u m s sil"


@pytest.fixture
def bare(spoken, tmp_path):
    return shutil.copytree(
        spoken / "man01", tmp_path / "bare", ignore=shutil.ignore_patterns("*.TextGrid")
    )


def error_rate(spoken, found):
    truth = read_corpus(spoken / "man01").recordings
    return score_segments(
        [r.segments for r in truth], [found[r.name] for r in truth]
    ).phone_error_rate


@pytest.mark.usefixtures("whisper")
@pytest.mark.parametrize(("prior", "licence"), [("field", "CC BY-NC"), ("synthetic", "MIT")])
def test_an_inventory_is_enough(spoken, bare, tmp_path, prior, licence):
    result = jobs.label(bare, tmp_path / "out", inventory=PHONES, prior=prior)
    assert error_rate(spoken, result.segments) < 0.3
    assert licence in result.report.read_text("utf-8")
    assert (
        parselmouth.praat.call(
            parselmouth.read(str(tmp_path / "out/001.TextGrid")), "Get tier name", 1
        )
        == "predicted"
    )


@pytest.mark.usefixtures("whisper")
def test_a_saved_model_carries_its_prior(bare, tmp_path):
    direct = jobs.label(bare, tmp_path / "a", inventory=PHONES).segments
    jobs.train(bare, tmp_path / "a.model", inventory=PHONES)
    stored = jobs.label(bare, tmp_path / "b", model=tmp_path / "a.model").segments
    for name, tier in direct.items():
        assert [s.label for s in stored[name]] == [s.label for s in tier]
        assert [s.end for s in stored[name]] == pytest.approx([s.end for s in tier], abs=1e-3)


@pytest.mark.usefixtures("whisper")
def test_labels_leave_room_for_the_inventory_and_for_labels_of_unknown_sound(spoken, bare):
    truth = read_corpus(spoken / "man01").recordings
    labeller = PhoneLabeller(inventory="i a u m sil").fit(read_corpus(bare))
    private = [
        replace(s, label="S2") if s.label == "s" else s for r in truth[:1] for s in r.segments
    ]
    labeller.update({"001.wav": [s for s in private if s.label != "m"]})
    found = {s.label for r in truth[1:] for s in labeller.label_recording(r.name)}
    assert {"m", "S2"} <= found


@pytest.mark.usefixtures("whisper")
def test_a_worksheet_has_guesses(spoken, bare, tmp_path):
    result = jobs.suggest(bare, tmp_path / "sheet", budget=10, inventory=PHONES)
    [guesses] = (
        t for t in read_annotation(tmp_path / "sheet/worksheet.TextGrid") if t.name == "guess"
    )
    truth = {r.name: r.segments for r in read_corpus(spoken / "man01").recordings}
    true = [
        next(s.label for s in truth[t.file] if s.end > (t.start + t.end) / 2) for t in result.tokens
    ]
    assert np.mean([s.label for s in guesses.segments if s.label] == np.array(true)) >= 0.7


def test_timits_closures_go_to_their_own_symbols_or_to_silence():
    prior, embedded = load_prior("field"), np.zeros((2, 97), np.float32)
    embedded[:, -1] = 30, -30
    for phones, closure in (("dx p pcl sil", "pcl"), ("dx p sil", "sil")):
        sounds = {"dx": "ɾ", "p": "p", "pcl": "p̚"}
        chances = PriorScores.of(prior, phones.split(), sounds).probabilities(embedded).sum(axis=2)
        closed, released = (dict(zip(phones.split(), row, strict=True)) for row in chances)
        assert closed["p"] < 1e-6 < released["p"]
        assert closed[closure] == pytest.approx(released[closure] + released["p"])


def test_training_reads_frames_as_labelling_does():
    random = np.random.default_rng(0)
    network = PriorNetwork.at_random(5, random)
    frames, features = random.normal(size=(4 + 2 * REACH, 512)), random.random((6, 5))
    targets, closed = random.dirichlet(np.ones(6), 4), np.array([-1, 0, 1, -1])
    embedded, states = network.embed_frames(frames, 1), network.embed_states(features)
    logs = special.log_softmax(embedded[:, :-1] @ states[:, :-1].T + states[:, -1], axis=1)
    closures = special.log_expit(embedded[1:3, -1] * [-1, 1]).sum()
    batch = Minibatch(frames[None], np.ones((4, HIDDEN)), closed, [features], [targets])
    expected = -(np.vdot(targets, logs) + CLOSURE_WEIGHT * closures) / 4
    assert cross_entropy(network.arrays(), batch) == pytest.approx(expected)


@pytest.mark.parametrize(("closure_s", "expected"), [(0.06, True), (0.0, False), (0.4, False)])
def test_closures_that_are_labelled_as_silence_are_noticed(closure_s, expected):
    parts = [("aa", 0.1), ("sil", closure_s), ("t", 0.03)] * 4
    edges = np.cumsum([0, *(seconds for _, seconds in parts)])
    segments = [
        Segment(a, b, label)
        for a, b, (label, _) in zip(edges, edges[1:], parts, strict=False)
        if b > a
    ]
    samples = np.random.default_rng(0).normal(0, 0.1, 40_000)
    take = Recording.from_samples(samples, 16_000, name="take").with_segments(segments)
    labels = Labels.of(extract_frames([take], Mfcc()), [take])
    assert labels.have_silent_closures({"aa": "ɑ", "t": "t"}) is expected


@pytest.mark.usefixtures("whisper")
def test_the_boundary_network_brings_the_boundaries_closer(data):
    truth = read_corpus(data("voxangeles") / "ell").recordings[:24]
    bare = [each.with_segments([]) for each in truth]
    inventory = Inventory.of({s.label for each in truth for s in each.segments})
    frames, field, found = extract_frames(bare, Whisper()), load_prior("field"), []
    for prior in field, replace(field, boundary_network=None):
        learning = Learning(inventory=inventory, prior=prior, unlabelled="ignore")
        found.append(Trainer(frames, bare, learning).fit(bare).label(frames, bare))
    refined, plain = (
        score_segments([r.segments for r in truth], f, tolerance_s=0.01) for f in found
    )
    assert refined.phone_error_rate == plain.phone_error_rate
    assert refined.boundary_f1 > plain.boundary_f1 + 0.01
