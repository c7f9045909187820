from dataclasses import replace

import numpy as np
import pytest
from toy_language import RATE, said, sentences, write_corpus

from speechmani import Segment, Transcriber, read_corpus
from speechmani.base import report_progress
from speechmani.corpus import Annotation, by_turn
from speechmani.corpus._annotation import Turn
from speechmani.phones import most_instructive, score_texts
from speechmani.phones.transcribe import _training
from speechmani.phones.transcribe._drafts import TextCalibration
from speechmani.phones.transcribe._training import Example, trained
from speechmani.phones.transcribe._utterances import transcribed
from speechmani.tract import speak

TEXTS, TRANSCRIBED = sentences(44, seed=0), 36


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = write_corpus(tmp_path_factory.mktemp("toy"), TEXTS, TRANSCRIBED)
    (folder / "ann/07.txt").write_text("shúma mushá", encoding="utf-8")
    (folder / "ann/08.txt").write_text("sámi " * 30, encoding="utf-8")
    return read_corpus(folder)


@pytest.fixture(scope="module")
def transcriber(corpus, whisper):
    """Seconds of this language stand for minutes of a real one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("speechmani.phones.transcribe._learner.LEAST_S", 10)
        patch.setattr("speechmani.phones.transcribe._learner.MOST_ROUNDS", 1)
        patch.setattr(_training, "STEP_AUDIO_S", 4)
        return Transcriber().fit(corpus)


def drafts(transcriber, corpus):
    found = transcriber.transcribe_recordings(corpus.recordings[TRANSCRIBED:]).annotations
    return [" ".join(s.label for s in each.utterances) for each in found.values()]


def test_it_learns_words_and_tones_from_letters_alone(transcriber, corpus):
    scores = score_texts(TEXTS[TRANSCRIBED:], drafts(transcriber, corpus))
    assert scores.word_error_rate <= 0.15
    assert scores.tone_error_rate <= 0.1


def test_it_says_what_it_learned_from_and_what_to_expect(transcriber):
    evaluation = transcriber.evaluation_
    assert 0 < evaluation.bare_s < evaluation.transcribed_s
    assert evaluation.curve[0].transcribed_s < evaluation.curve[-1].transcribed_s
    assert evaluation.expected.character_error_rate < 0.2


def test_transcripts_that_do_not_fit_are_named(transcriber):
    causes = {problem.file: str(problem) for problem in transcriber.problems_}
    assert causes.keys() == {"ann/07.wav", "ann/08.wav"}
    assert "does not fit" in causes["ann/07.wav"]
    assert "too long" in causes["ann/08.wav"]


def test_a_drafts_phones_have_their_tones_and_their_true_times(transcriber):
    found = transcriber.transcribe(said("mushá sámi", seed=99), RATE, speaker="ann")
    assert [phone.label for phone in found.phones] == list("mushásámi")
    assert [word.start for word in found.words] == pytest.approx([0.11, 0.55], abs=0.05)
    assert all(0 < item.confidence < 1 and item.source == "predicted" for item in found)


def test_words_in_two_overlapping_turns_are_written_once(transcriber, corpus):
    sound = corpus.recordings[-1]
    end = sound.duration_s
    turns = Turn(0, end, "ann", 0.9, speaker="ann"), Turn(0.05, end, "bo", 0.9, speaker="bo")
    talk = replace(corpus, recordings=(sound.with_annotation(Annotation(turns)),))
    found = Transcriber.of(transcriber.model_).listen(talk).transcribe_recordings().annotations
    ann, bo = (found[each.name] for each in by_turn(talk).recordings)
    assert len(ann.words) == len(TEXTS[-1].split())
    assert not bo


def test_a_little_bare_audio_and_no_transcript_leaves_the_prior_as_it_is(
    corpus, whisper, tmp_path, monkeypatch
):
    monkeypatch.setattr("speechmani.phones.transcribe._learner.LEAST_S", 10)
    (text := tmp_path / "text.txt").write_text("sami masi", encoding="utf-8")
    bare = tuple(each.with_annotation(Annotation()) for each in corpus.recordings)
    assert sum(each.duration_s for each in bare) > 30
    fitted = Transcriber(spelling="ipa", text=text).fit(replace(corpus, recordings=bare))
    assert not fitted.model_.network.is_trained


def test_a_saved_model_drafts_the_same(transcriber, corpus, tmp_path):
    transcriber.save(tmp_path / "toy.model")
    loaded = Transcriber.load(tmp_path / "toy.model").listen(corpus)
    assert drafts(loaded, corpus) == drafts(transcriber, corpus)
    assert loaded.evaluation_ == transcriber.evaluation_


def test_an_update_takes_in_new_words_and_letters(transcriber, corpus):
    last, before = corpus.recordings[-1], transcriber.model_
    corrected = replace(
        last, utterances=(Segment(0, last.duration_s, "zúma ási", source="checked"),)
    )
    own = Transcriber.of(before).listen(corpus)
    assert [word.label for word in own.align(corrected).words] == ["zúma", "ási"]
    assert own.update([corrected]).model_.orthography.knows("zúma")
    assert drafts(own, corpus)[:-1] == drafts(transcriber, corpus)[:-1]


def test_an_update_on_another_corpus_keeps_the_words_of_the_first(transcriber, corpus, tmp_path):
    transcriber.save(tmp_path / "toy.model")
    other = replace(corpus, recordings=corpus.recordings[TRANSCRIBED:])
    own, last = Transcriber.load(tmp_path / "toy.model").listen(other), corpus.recordings[-1]
    for text in "ási", "umu":
        own.update(
            [replace(last, utterances=(Segment(0, last.duration_s, text, source="checked"),))]
        )
    assert sorted(own.model_.transcripts) == sorted([*transcriber.model_.transcripts, "umu"])
    assert len(own.model_.language_model.unit) >= len(transcriber.model_.language_model.unit)
    assert drafts(own, corpus)[:-1] == drafts(transcriber, corpus)[:-1]


@pytest.mark.usefixtures("whisper")
def test_the_prior_does_not_write_a_long_vowel_as_many_tones(tmp_path):
    (tmp_path / "text.txt").write_text("maáaá sáaáa\nmá sa", encoding="utf-8")
    write_corpus(tmp_path / "bare", ["ma sa"], transcribed=0)
    own = Transcriber(spelling="ipa", text=tmp_path / "text.txt").fit(
        read_corpus(tmp_path / "bare")
    )
    long = speak("sil m a s a sil", duration_s=[0.2, 0.1, 0.3, 0.12, 0.3, 0.2])
    draft = own.transcribe(long.samples, long.sample_rate, speaker="ann")
    assert sum(phone.label in "aá" for phone in draft.phones) == 2


def test_a_stopped_run_goes_on_to_the_same_weights(transcriber, corpus, monkeypatch, tmp_path):
    monkeypatch.setattr(_training, "_STEPS_PER_CHECKPOINT", 2)
    model, counted = transcriber.model_, []
    inputs, (utterance,) = transcriber._heard(), transcribed(corpus.recordings[:1])
    examples = [Example(utterance, model.orthography.columns[model.orthography.numbers(TEXTS[0])])]

    def run(stop_at=None):
        def watch(steps, description, total):
            for step in steps:
                if step == stop_at:
                    raise KeyboardInterrupt
                counted.append(step)
                yield step

        with report_progress(watch):
            return trained(model.network, inputs, examples, 7, seed=0, description="").weights

    whole = run()
    monkeypatch.setenv("SPEECHMANI_CACHE", str(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        run(stop_at=6)
    counted.clear()
    resumed = run()
    assert counted == [5, 6, 7]
    assert all(np.array_equal(resumed[name], whole[name]) for name in whole)


def test_doubtful_and_varied_utterances_are_chosen_first():
    def draft(text, confidence):
        phones = tuple(Segment(n, n + 1, c, confidence) for n, c in enumerate(text))
        return Annotation(utterances=(Segment(0, len(text), text, confidence),), phones=phones)

    found = [draft("samu", 0.9), draft("kita", 0.5), draft("kita", 0.5), draft("samu", 0.6)]
    assert most_instructive(found, 2) == [1, 3]


def test_audio_that_was_learned_from_has_a_calibration_of_its_own(transcriber, corpus):
    model, inputs = transcriber.model_, transcriber._heard()
    never = TextCalibration(np.array([-9.0, 0, 0, 0, 0]), model.confidence.of_new.phones)
    own = Transcriber.of(replace(model, confidence=replace(model.confidence, of_new=never)))
    bare = own.listen(corpus, inputs.frames).drafts()
    assert min(word.confidence for _, draft in bare for word in draft.words) > 0.1
    assert own.transcribe(said("ási umu", 99), RATE, speaker="ann").words[0].confidence < 0.001
