from dataclasses import replace

import numpy as np
import pytest
from buzzes import spoken_corpus

from speechmani.base import UNKNOWN
from speechmani.features import Mfcc, extract_frames
from speechmani.phones import Learning
from speechmani.phones.train._token_learner import TokenTrainer
from speechmani.phones.train._token_space import RIDGE, TokenSpace

LEARNINGS = [
    Learning(),
    Learning(learner="lapsvm"),
    *(Learning(penalty=p) for p in ("iterated", "heat")),
]


def blobs(count, spread, seed=0):
    classes = np.arange(count) % 4
    noise = np.random.default_rng(seed).normal(0, spread, (count, 6))
    return (np.eye(6)[classes] + noise).astype(np.float32), classes


@pytest.mark.parametrize("shown", [np.r_[0:24, 24:60:4], np.arange(60)], ids=["some", "all"])
def test_the_supervised_twin_is_centred_kernel_ridge(shown):
    vectors, classes = blobs(60, 0.5)
    space = TokenSpace(vectors)
    scores = space.scores(vectors[shown], classes[shown], supervised=True)

    squared = ((vectors[:, None] - vectors) ** 2).sum(axis=2)
    gram = np.exp(-squared / (2 * vectors.var(axis=0).sum()))
    centring = np.eye(60) - 1 / 60
    gram = centring @ gram @ centring
    gram /= gram.diagonal().mean()
    weights = np.bincount(classes[shown])[classes[shown]] ** -0.5
    targets = np.eye(4)[classes[shown]]
    prior = weights @ targets / weights.sum()
    system = gram[np.ix_(shown, shown)] + np.diag(RIDGE * weights.mean() / weights)
    expected = gram[:, shown] @ np.linalg.solve(system, targets - prior) + prior
    np.testing.assert_allclose(scores(vectors), expected, atol=0.002)


def test_the_graph_carries_one_label_along_its_cluster():
    random = np.random.default_rng(0)
    classes = np.arange(300) % 2
    vectors = np.c_[np.linspace(0, 3, 300), classes + random.normal(0, 0.05, 300)].astype("f")
    space, shown = TokenSpace(vectors), [0, 299]

    def accuracy(supervised):
        scores = space.scores(vectors[shown], classes[shown], supervised=supervised)
        return np.mean(scores(vectors).argmax(axis=1) == classes)

    assert accuracy(supervised=True) < 0.8
    assert accuracy(supervised=False) == 1


def test_each_learner_and_penalty_is_its_own():
    vectors, classes = blobs(60, 0.5)
    scores = [
        TokenSpace(vectors, each).scores(vectors[:9], classes[:9])(vectors) for each in LEARNINGS
    ]
    assert not any(np.allclose(scores[0], other, atol=0.01) for other in scores[1:])


@pytest.mark.parametrize("learning", LEARNINGS[:2])
@pytest.mark.parametrize("spread", [0.3, 0.8])
def test_confidence_matches_accuracy(spread, learning):
    vectors, classes = blobs(700, spread)
    logits = TokenSpace(vectors, learning).logits(vectors[:300], classes[:300])(vectors[300:])
    confidence = np.exp(logits).max(axis=1) / np.exp(logits).sum(axis=1)
    assert confidence.mean() == pytest.approx(np.mean(logits.argmax(1) == classes[300:]), abs=0.07)


@pytest.mark.parametrize("vectors", [np.zeros((30, 3), "f"), np.eye(2, dtype="f")])
def test_degenerate_tokens_give_finite_logits(vectors):
    assert np.isfinite(TokenSpace(vectors).logits(vectors[:2], np.arange(2))(vectors)).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("learning", LEARNINGS)
def test_one_label_per_vowel_labels_the_rest(tmp_path, learning):
    recordings, truth = spoken_corpus(tmp_path, count=6)
    given = {segment.label: segment for segment in truth[recordings[0].name]}.values()
    hidden = [
        replace(r, segments=tuple(s if s in given else replace(s, label=UNKNOWN) for s in tokens))
        for r in recordings
        for tokens in [truth[r.name]]
    ]
    frames = extract_frames(recordings, Mfcc())
    model = TokenTrainer(frames, hidden, learning).fit(hidden)
    assert model.phones == ("a", "i", "u")
    for recording, found in zip(hidden, model.label(frames, hidden), strict=True):
        assert [replace(s, confidence=None, runner_up=None, source="given") for s in found] == [
            *truth[recording.name]
        ]
        for before, after in zip(recording.segments, found, strict=True):
            if before.label == UNKNOWN:
                assert 1 / 3 < after.confidence <= 1
                assert after.runner_up in set(model.phones) - {after.label}
            else:
                assert after == before
    assert model.label(frames, recordings[:2]) == [(), ()]


def test_only_the_labels_given_to_fit_are_learned(tmp_path):
    recordings, truth = spoken_corpus(tmp_path)
    labelled = [replace(recording, segments=truth[recording.name]) for recording in recordings]
    trainer = TokenTrainer(extract_frames(recordings, Mfcc()), labelled)
    shown = replace(labelled[0], segments=labelled[0].segments[:2])
    assert trainer.fit([shown]).phones == tuple(sorted(s.label for s in shown.segments))
