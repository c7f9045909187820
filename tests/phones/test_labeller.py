from dataclasses import replace

import pytest
import soundfile

import speechmani
from speechmani import Corpus, PhoneLabeller, Recording, SpeechmaniError, jobs
from speechmani.phones import score_segments

pytestmark = pytest.mark.usefixtures("few_landmarks")


@pytest.fixture(scope="module")
def truth(spoken):
    return {each.name: each for each in speechmani.read_corpus(spoken).recordings}


@pytest.fixture
def corpus(recordings):
    return speechmani.read_corpus(recordings)


@pytest.fixture
def labeller(corpus):
    return PhoneLabeller(features="mfcc", unlabelled="ignore").fit(corpus)


def labels(segments):
    return [segment.label for segment in segments]


def test_it_labels_a_recording_as_the_command_does(labeller, recordings, tmp_path):
    result = jobs.label(recordings, tmp_path / "out", features="mfcc", unlabelled="ignore")
    for name, expected in result.segments.items():
        found = labeller.label_recording(name)
        assert [(s.start, s.end, s.label) for s in found] == [
            (s.start, s.end, s.label) for s in expected
        ]


def test_samples_of_a_known_speaker_are_labelled_as_their_file_is(labeller, truth):
    recording = truth["man01/003.wav"]
    found = labeller.label(*soundfile.read(recording.path), speaker=recording.speaker)
    assert labels(found) == labels(labeller.label_recording(recording.name))


def test_a_corpus_of_arrays_needs_no_folder(truth, tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECHMANI_CACHE", str(tmp_path / "cache"))
    *known, new = truth.values()
    corpus = Corpus.from_recordings(
        Recording.from_samples(
            *soundfile.read(r.path), name=r.name, speaker=r.speaker, segments=r.segments
        )
        for r in known
    )
    found = PhoneLabeller(features="mfcc").fit(corpus).label(*soundfile.read(new.path))
    assert score_segments([new.segments], [found]).frame_accuracy > 0.8
    assert not (tmp_path / "cache").exists()


def test_a_saved_labeller_labels_alike(labeller, truth, tmp_path):
    sound = soundfile.read(truth["man01/003.wav"].path)
    labeller.save(tmp_path / "phones.model")
    loaded = PhoneLabeller.load(tmp_path / "phones.model")
    assert labels(loaded.label(*sound)) == labels(labeller.label(*sound))
    with pytest.raises(SpeechmaniError, match="holds no corpus"):
        loaded.update({})


def test_an_update_gives_the_scores_of_a_fresh_fit(labeller, corpus, truth):
    name, other = "man01/002.wav", "man01/003.wav"
    before = labeller.phone_probabilities(other, truth[other].segments)
    labeller.update({name: truth[name].segments})
    recordings = tuple(truth[name] if r.name == name else r for r in corpus.recordings)
    fresh = PhoneLabeller(**labeller.options).fit(replace(corpus, recordings=recordings))
    assert labeller.label_recording(name) == fresh.label_recording(name)
    assert labels(labeller.label_recording(other)) == labels(fresh.label_recording(other))
    assert labeller.phone_probabilities(other, truth[other].segments) != before


def test_an_update_can_bring_a_new_phone(labeller, truth):
    name = "man01/002.wav"
    labeller.update({name: [replace(s, label=s.label.upper()) for s in truth[name].segments]})
    assert {s.label.upper() for s in truth[name].segments} < set(labeller.phones_)


def test_mistakes_are_named(labeller):
    with pytest.raises(SpeechmaniError, match=r"take\.wav: .* no such recording"):
        labeller.update({"take.wav": []})
    with pytest.raises(SpeechmaniError, match="learned nothing yet"):
        PhoneLabeller().label([0.0] * 1600, 16000)
    with pytest.raises(TypeError, match="'feature'"):
        PhoneLabeller(feature="mfcc")
