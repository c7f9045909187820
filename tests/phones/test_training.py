import pickle
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from speechmani import Segment, SpeechmaniError
from speechmani.base import PAUSE, UNKNOWN
from speechmani.corpus import is_silence, read_corpus
from speechmani.features import Mfcc, extract_frames
from speechmani.phones import Ingredient, Learning, Trainer, score_segments
from speechmani.phones._intervals import Intervals
from speechmani.phones.train._labels import Labels
from speechmani.phones.train._pauses import with_pauses
from speechmani.phones.train._self_training import SelfTraining

pytestmark = pytest.mark.usefixtures("few_landmarks")


@pytest.fixture(scope="module")
def truth(spoken):
    return read_corpus(spoken).recordings


@pytest.fixture(scope="module")
def frames(truth):
    return extract_frames(truth, Mfcc())


def hidden(recordings, every=4):
    return [r if n % every == 0 else replace(r, segments=()) for n, r in enumerate(recordings)]


def without_silence(recording):
    return replace(
        recording, segments=tuple(s for s in recording.segments if not is_silence(s.label))
    )


def scores(model, frames, truth):
    test = [r for n, r in enumerate(truth) if n % 4]
    found = model.label(frames, [replace(r, segments=()) for r in test])
    return score_segments([r.segments for r in test], found)


def assert_tiles(tier, recording):
    assert (tier[0].start, tier[-1].end) == pytest.approx((0, recording.duration_s), abs=0.005)
    assert all(segment.end > segment.start for segment in tier)
    assert all(a.end == pytest.approx(b.start, abs=0.005) for a, b in pairwise(tier))


@pytest.mark.parametrize(
    "learning",
    [
        Learning(),
        Learning(learner="lapsvm"),
        Learning(full_graph=True),
    ],
)
def test_every_learner_labels_synthetic_speech(frames, truth, learning):
    shown = hidden(truth)
    found = scores(
        Trainer(frames, shown, learning).on(shown).model(True, calibrate=False), frames, truth
    )
    assert found.phone_error_rate < 0.2
    assert found.frame_accuracy > 0.85


def test_each_ingredient_changes_the_model(frames, truth):
    shown = hidden(truth)
    trainer = Trainer(frames, shown)
    results = {
        pickle.dumps(trainer.on(shown, without=without).speech_model(True))
        for without in [set(), set(), *({each} for each in Ingredient)]
    }
    assert len(results) == len(Ingredient) + 1


def test_self_training_finds_examples_of_every_phone_that_are_mostly_right(frames, truth):
    shown = hidden(truth)
    learner = Trainer(frames, shown).on(shown).learner
    found = SelfTraining(learner.fit(set()), learner, shown).found
    assert (found.tokens.recording % 4 != 0).all()
    assert found.counts.min() > 0
    middles = zip(found.tokens.recording, found.tokens.times.mean(axis=1), strict=True)
    true = [next(s.label for s in truth[n].segments if s.end > middle) for n, middle in middles]
    assert np.mean(np.array(found.phones)[found.classes] == true) > 0.95


def test_ignoring_the_unlabelled_audio_leaves_out_what_needs_it_and_nothing_else(frames, truth):
    shown = hidden(truth)
    trainer = Trainer(frames, shown)
    needs_audio = {Ingredient.SEGMENT_GRAPH, Ingredient.SELF_TRAINING}
    ignoring = pickle.dumps(trainer.on(shown).speech_model(False))
    assert ignoring == pickle.dumps(trainer.on(shown, without=needs_audio).speech_model(True))
    plainer = trainer.on(shown, without={Ingredient.TUBE_EDGES}).speech_model(False)
    assert ignoring != pickle.dumps(plainer)


def test_the_trainer_learns_nothing_from_the_labels_that_it_is_built_with(frames, truth):
    shown = hidden(truth)
    blind, sighted = (Trainer(frames, each).fit(shown) for each in (shown, truth))
    assert blind.label(frames, shown) == sighted.label(frames, shown)


def test_given_segments_stay_tokens_keep_their_edges_and_the_rest_is_tiled(frames, truth):
    first, second, third, *_ = (s for s in truth[1].segments if not is_silence(s.label))
    sliver = replace(third, start=third.start + 0.012, label="given")
    partly = replace(truth[1], segments=(first, replace(second, label=UNKNOWN), sliver))
    shown = hidden(truth)
    [tier] = Trainer(frames, shown).fit(shown).label(frames, [partly])
    assert_tiles(tier, partly)
    assert [s for s in tier if s.confidence is None] == [first, sliver]
    [token] = (s for s in tier if (s.start, s.end) == (second.start, second.end))
    assert token.label == second.label != token.runner_up
    assert 0.5 < token.confidence < 1


def test_cutting_long_time_into_passages_leaves_no_seam(frames, truth):
    shown = hidden(truth)
    model = Trainer(frames, shown).on(shown).model(True, calibrate=False)
    decoding = replace(model.speech.decoding, longest_passage=60)
    model = replace(model, speech=replace(model.speech, decoding=decoding))
    [tier] = model.label(frames, shown[1:2])
    assert_tiles(tier, shown[1])
    assert all(a.label != b.label for a, b in pairwise(tier))
    assert scores(model, frames, truth).frame_accuracy > 0.8


def test_empty_pauses_are_learned_and_get_no_phone(frames, truth):
    truth = [without_silence(each) for each in truth]
    shown = hidden(truth)
    model = Trainer(frames, shown).on(shown).model(True, calibrate=False)
    assert PAUSE in model.phones
    assert scores(model, frames, truth).empty_time_with_phone < 0.1


def test_an_unlabelled_token_gets_a_phone_even_in_a_pause(frames, truth):
    shown = hidden([without_silence(each) for each in truth])
    model = Trainer(frames, shown).on(shown).model(True, calibrate=False)
    quiet = replace(truth[1], segments=(Segment(0.01, 0.08, UNKNOWN),), tokens_only=True)
    [[token]] = model.label(frames, [quiet])
    assert PAUSE not in (token.label, token.runner_up)


def test_unlabelled_speech_beside_a_label_is_not_taken_for_a_pause(frames, truth):
    speech = without_silence(truth[0]).segments
    [found] = with_pauses(frames, [replace(truth[0], segments=speech[2:3])], seed=0)
    pauses = [s for s in found.segments if s.label == PAUSE]
    assert pauses
    assert Intervals.of(speech).overlap_s(pauses).max() < 0.05


def test_a_name_for_silence_stops_the_search_for_pauses(frames, truth):
    named = [replace(truth[0], segments=(Segment(0, 0.05, "sil"), Segment(0.3, 0.4, "a")))]
    assert with_pauses(frames, named, seed=0) == named


@pytest.mark.parametrize("duration_s", [0.001, 0.05])
def test_two_brief_tokens_are_enough_to_give_an_answer(frames, truth, duration_s):
    tokens = (Segment(0.3, 0.3 + duration_s, "a"), Segment(0.6, 0.6 + duration_s, "b"))
    shown = [replace(truth[0], segments=tokens)]
    [tier] = Trainer(frames, shown).fit(shown).label(frames, shown)
    assert_tiles(tier, truth[0])
    assert all(0 < s.confidence < 1 for s in tier if s not in tokens)


def test_pairs_are_counted_only_where_tokens_touch(frames, truth):
    edges = [(0.1, 0.2, "a"), (0.2, 0.3, "b"), (0.5, 0.6, "a"), (0.6, 0.7, "b")]
    labels = Labels.of(frames, [replace(truth[0], segments=tuple(Segment(*e) for e in edges))])
    expected = np.array([[10 / 22, 12 / 22], [1 / 2, 1 / 2]])
    assert np.exp(labels.log_pair_probabilities()) == pytest.approx(expected)


def test_confidence_falls_when_the_labels_are_unreliable(frames, truth):
    random = np.random.default_rng(0)
    names = ["i", "a", "u", "m", "s"]
    noisy = [
        replace(r, segments=tuple(replace(s, label=str(random.choice(names))) for s in r.segments))
        for r in truth
    ]

    def mean_confidence(recordings):
        shown = hidden(recordings, every=2)
        tiers = Trainer(frames, shown).fit(shown).label(frames, shown)
        return np.mean([s.confidence for t in tiers for s in t if s.confidence and s.label])

    assert mean_confidence(truth) > 0.8
    assert mean_confidence(noisy) < 0.45


def test_an_unknown_learner_is_refused():
    with pytest.raises(SpeechmaniError, match="laprls, lapsvm"):
        Learning(learner="forest")
