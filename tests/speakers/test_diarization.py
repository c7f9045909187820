from dataclasses import replace

import numpy as np
import pytest
from made_conversations import RATE, talk

from speechmani.base import Segment, SpeechmaniError
from speechmani.corpus import Annotation, Recording, read_corpus, write_audio
from speechmani.speakers import VoiceCount, check_voices, find_speakers


@pytest.fixture(scope="module")
def timit(data):
    return data("timit-sample")


@pytest.fixture(scope="module")
def two(timit):
    return talk(timit, ["Ann", "Carl"], range(2, 7))


def with_turns(recording, *turns):
    tiers = {(t.label, "turns"): [each for each in turns if each.label == t.label] for t in turns}
    return recording.with_annotation(Annotation.from_tiers(tiers))


def assert_right(conversation, turns, names):
    shares = conversation.shares(turns)
    assert {name: who for name, (who, _) in shares.items()} == names
    assert min(share for _, share in shares.values()) > 0.93


def test_two_voices_are_found_and_named_in_order_of_appearance(two):
    turns = find_speakers([two.recording()]).turns["talk.wav"].turns
    assert_right(two, turns, {"voice1": "Ann", "voice2": "Carl"})
    assert all(0.5 < turn.confidence <= 1 for turn in turns)
    spoken_s = sum(turn.duration_s for turn in two.turns)
    assert sum(turn.duration_s for turn in turns) == pytest.approx(spoken_s, rel=0.12)


def test_one_voice_is_not_split(timit):
    alone = talk(timit, ["Dora"], range(10))
    assert find_speakers([alone.recording()]).speakers == ("voice1",)
    assert check_voices([alone.recording()]) is VoiceCount.ONE


def test_the_check_hears_a_second_voice(two):
    assert check_voices([two.recording()]) is VoiceCount.SEVERAL


@pytest.mark.parametrize("count", [1, 3])
def test_a_count_is_obeyed(two, count):
    assert len(find_speakers([two.recording()], count=count).speakers) == count


def test_a_mark_is_kept_and_names_its_voice(two):
    mark = Segment(two.turns[1].start, two.turns[1].end, "Carl")
    turns = find_speakers([with_turns(two.recording(), mark)]).turns["talk.wav"].turns
    assert_right(two, turns, {"voice1": "Ann", "Carl": "Carl"})
    assert [(t.start, t.end) for t in turns if t.source == "given"] == [(mark.start, mark.end)]


def test_a_count_below_the_marked_speakers_is_refused(two):
    marks = [Segment(turn.start, turn.end, turn.speaker) for turn in two.turns[:2]]
    with pytest.raises(SpeechmaniError, match=r"2 are marked \(Ann, Carl\)"):
        find_speakers([with_turns(two.recording(), *marks)], count=1)


def test_earlier_predictions_lend_their_names_but_teach_nothing(two):
    wrong = [Segment(0, two.turns[1].end, "voice7", 0.9)]
    wrong += [Segment(t.start, t.end, "voice7", 0.9) for t in two.turns[3::2]]
    turns = find_speakers([with_turns(two.recording(), *wrong)]).turns["talk.wav"].turns
    assert_right(two, turns, {"voice1": "Ann", "voice7": "Carl"})


def test_a_person_has_one_name_in_all_recordings(timit, two):
    other = talk(timit, ["Carl", "Dora"], [0, 1, 7, 8, 9])
    found = find_speakers([two.recording("a.wav"), other.recording("b.wav")])
    assert_right(other, found.turns["b.wav"].turns, {"voice2": "Carl", "voice3": "Dora"})


def test_beyond_the_learned_minutes_the_classifier_labels_the_rest(two, monkeypatch):
    monkeypatch.setattr("speechmani.speakers._groups._MOST_STEPS", 200)
    turns = find_speakers([two.recording()], count=2).turns["talk.wav"].turns
    assert_right(two, turns, {"voice1": "Ann", "voice2": "Carl"})


def test_noise_between_turns_is_nobodys(two):
    noise = np.random.default_rng(1).normal(0, 0.02, 6 * RATE)
    sound, cut = two.samples.sum(axis=1), round(two.turns[3].end * RATE) + 1600
    recording = Recording.from_samples(np.r_[sound[:cut], noise, sound[cut:]], RATE)
    turns = find_speakers([recording]).turns["recording"].turns
    assert not [t for t in turns if t.start < cut / RATE + 5.5 and t.end > cut / RATE + 0.5]


def test_silence_has_no_speakers():
    silence = Recording.from_samples(np.zeros(6 * RATE), RATE)
    assert find_speakers([silence]).speakers == ()
    assert check_voices([silence]) is VoiceCount.ONE


def test_channels_part_the_speakers_despite_crosstalk_and_unequal_gains(timit, tmp_path):
    both = talk(timit, ["Ann", "Dora"], range(2, 5), gap_s=-0.7)
    write_audio(tmp_path / "talk.wav", both.samples @ [[1, 0.08], [0.3, 0.25]], RATE)
    found = find_speakers(read_corpus(tmp_path).recordings).turns["talk.wav"]
    assert [found.channel_of(name) for name in found.speakers] == [1, 2]
    for name, who in zip(found.speakers, ["Ann", "Dora"], strict=True):
        times = [(turn.start, turn.end) for turn in found.of(name).turns]
        truth = [(turn.start, turn.end) for turn in both.turns if turn.speaker == who]
        assert np.array(times) == pytest.approx(np.array(truth), abs=0.4)


def test_two_microphones_on_one_person_are_one_speaker(timit, tmp_path):
    sound = talk(timit, ["Dora"], range(4)).samples[:, 0]
    dull = np.convolve(sound, np.ones(4) / 8, "same")
    write_audio(tmp_path / "talk.wav", np.c_[sound, dull], RATE)
    found = find_speakers(read_corpus(tmp_path).recordings).turns["talk.wav"]
    assert (found.speakers, found.channel_of("voice1")) == (("voice1",), None)


def test_sentences_in_files_of_their_own_get_one_whole_turn_each(timit):
    files = [
        replace(each, name=f"{folder}/{each.name}")
        for folder in ("dr1-fvmh0", "dr1-mcpm0")
        for each in read_corpus(timit / folder).recordings[2:8]
    ]
    found = find_speakers(files)
    assert [[(t.speaker, t.start, t.end) for t in found.turns[r.name].turns] for r in files] == [
        [(f"voice{1 + number // 6}", 0, each.duration_s)] for number, each in enumerate(files)
    ]


def test_a_bare_interview_has_two_voices_and_the_interviewer_comes_first(data):
    [interview] = [r for r in read_corpus(data("conversation")).recordings if "interview" in r.name]
    bare = interview.with_annotation(Annotation())
    assert check_voices([bare]) is VoiceCount.SEVERAL
    turns = find_speakers([bare]).turns[bare.name].turns
    heard = [[t.speaker for t in turns if t.start < at < t.end] for at in (5, 17.5, 19.5, 23)]
    assert heard == [["voice1"], ["voice2"], ["voice2"], ["voice1"]]


@pytest.mark.parametrize("name", ["mandarin-tones", "voxangeles/haw"])
def test_one_speakers_words_are_not_split_by_their_tones_or_sessions(data, name):
    assert check_voices(read_corpus(data(name)).recordings) is VoiceCount.ONE


def test_the_words_of_many_men_women_and_children_are_never_one_voice(data):
    assert check_voices(read_corpus(data("hillenbrand")).recordings) is VoiceCount.UNSORTABLE


@pytest.mark.parametrize("duration_s", [0.05, 0.9, 1.6, 2.5, 4.5])
@pytest.mark.parametrize("count", [None, 2, 5])
def test_a_moment_of_speech_gives_no_more_voices_than_counted(two, duration_s, count):
    sound = two.samples.sum(axis=1)[: round(duration_s * RATE)]
    found = find_speakers([Recording.from_samples(sound, RATE)], count=count)
    assert len(found.speakers) <= (count or 2)
