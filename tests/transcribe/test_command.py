"""`transcribe` and the commands around it, on corpora so small that the prior drafts them."""

import csv
import json
import shutil

import numpy as np
import pytest
from corpus_files import eaf, eaf_tier, text
from results_files import retype, tiers_of
from toy_language import RATE, RULES, WORDS, said, sentences, write_corpus
from typer.testing import CliRunner

from speechmani import SpeechmaniError, jobs
from speechmani.cli import app
from speechmani.corpus import write_audio

pytestmark = pytest.mark.usefixtures("whisper")
TEXTS = sentences(12, seed=1)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    write_corpus(folder / "corpus", TEXTS, transcribed=9)
    text(folder / "rules.txt", RULES)
    text(folder / "text.txt", "\n".join(sentences(60, seed=2)))
    return folder


@pytest.fixture
def here(made, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "here"))
    return tmp_path / "here"


def transcribe(**options):
    return jobs.transcribe("corpus", "out", **{"spelling": "rules.txt", **options})


def command(line):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(path, table, encoding="utf-8"):
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, list(table[0]))
        writer.writeheader()
        writer.writerows(table)


def without_transcripts(here):
    for path in here.glob("corpus/ann/*.txt"):
        path.unlink()


def test_it_writes_a_table_three_tiers_and_a_report(here):
    printed = command("transcribe corpus out --spelling rules.txt --text text.txt")
    assert "Drafted 3 utterances" in printed
    table = rows(here / "out/transcripts.csv")
    assert list(table[0]) == ["file", "speaker", "start", "end", "text", "source", "confidence"]
    assert [row["text"] for row in table[:9]] == TEXTS[:9]
    assert [row["source"] for row in table] == ["given"] * 9 + ["predicted"] * 3
    tiers = tiers_of(here / "out/ann/11.TextGrid")
    assert tiers["text"][0][2] == table[11]["text"] == " ".join(w for *_, w in tiers["words"])
    assert len(tiers["phones"]) > len(tiers["words"])
    assert "Expect errors in about" in (here / "out/report.html").read_text("utf-8")


def test_text_and_rules_are_enough_and_score_gives_the_errors(here):
    without_transcripts(here)
    transcribe(text="text.txt")
    save(here / "true.csv", [{"file": f"ann/{n:02}.wav", "text": t} for n, t in enumerate(TEXTS)])
    scores = json.loads(command("score true.csv out --json"))
    assert scores["reference_words"] == 24
    assert scores["character_error_rate"] < 0.3


def test_score_leaves_out_the_text_that_was_given(here):
    transcribe()
    truth = write_corpus(here / "truth", TEXTS, transcribed=12)
    assert jobs.score(truth, "out").reference_words == 6
    with pytest.raises(SpeechmaniError, match="no draft to score"):
        jobs.score("corpus", "out")


def test_corrected_text_is_kept_aligned_and_learned_from(here):
    before = transcribe()
    table = rows(path := here / "out/transcripts.csv")
    retype(here / "out/ann/10.TextGrid", f'"{table[10]["text"]}"', f'"{TEXTS[10]}."')
    save(path, [*table[:11], {**table[11], "text": f"{TEXTS[11]}!"}])
    for _ in range(2):
        after = transcribe()
        for name, typed in {"ann/10.wav": f"{TEXTS[10]}.", "ann/11.wav": f"{TEXTS[11]}!"}.items():
            found = after.annotations[name]
            assert [(s.label, s.source) for s in found.utterances] == [(typed, "checked")]
            assert [(s.label, s.source) for s in found.words] == [
                (w, "aligned") for w in typed[:-1].split()
            ]
        assert after.evaluation.transcribed_s > before.evaluation.transcribed_s + 1
    save(path, table)  # A spreadsheet that has been open since the first run undoes nothing.
    assert transcribe().utterances["ann/11.wav"][0].label == f"{TEXTS[11]}!"


def test_a_table_that_a_new_one_could_not_keep_is_not_replaced(here):
    transcribe()
    table = rows(path := here / "out/transcripts.csv")
    save(path, [{**row, "translation": "a tree"} for row in table])
    with pytest.raises(SpeechmaniError, match="added 'translation'"):
        transcribe()
    save(path, table, encoding="ascii")
    with pytest.raises(SpeechmaniError, match="UTF-8"):
        transcribe()


def test_an_empty_annotation_of_an_elan_tier_is_filled(here):
    tier = eaf_tier("Phrase", ("a1", 1, 2, "umu"), ("a2", 2, 3, ""))
    eaf(here / "corpus/ann/11.eaf", [50, 440, 950], tier)
    transcribe(format="eaf")
    first, second = tiers_of(here / "out/ann/11.eaf")["Phrase"]
    assert (first, second[:2]) == ((0.05, 0.44, "umu"), (0.44, 0.95))


def test_train_saves_it_all_and_a_model_learns_nothing(here):
    learned = transcribe(text="text.txt").utterances
    assert "Learned to transcribe" in command(
        "train corpus toy.model --spelling rules.txt --text text.txt"
    )
    without_transcripts(here)
    applied = jobs.transcribe("corpus", "applied", model="toy.model").utterances
    assert [s.label for s in applied["ann/11.wav"]] == [s.label for s in learned["ann/11.wav"]]
    phones = jobs.label("corpus", "labelled", model="toy.model").segments["ann/11.wav"]
    assert {phone.label for phone in phones} <= set("aiumsʃ")


def test_label_takes_its_phones_from_the_text_as_the_rules_name_them(here):
    without_transcripts(here)
    result = jobs.label("corpus", "out", spelling="rules.txt", text="text.txt")
    assert {phone.label for own in result.segments.values() for phone in own} == set("aiumsʃ")
    assert not (here / "out/transcripts.csv").exists()


def test_evaluate_tests_the_transcripts_of_a_corpus_with_no_labels(here):
    assert "held-out utterances" in command("evaluate corpus evaluation")
    assert 0 <= float(rows(here / "evaluation/trials.csv")[-1]["character_error_rate"]) < 0.6


def test_suggested_utterances_come_back_as_transcripts(here):
    command("suggest corpus round1 --budget 2 --utterances")
    table = rows(path := here / "round1/utterances.csv")
    assert len(table) == 2
    assert {row["file"] for row in table} < {"ann/09.wav", "ann/10.wav", "ann/11.wav"}
    assert (here / "round1" / table[0]["sound"]).is_file()
    save(path, [{**table[0], "text": TEXTS[int(table[0]["file"][4:6])]}, table[1]])
    found = transcribe(labels=path).utterances
    assert [found[row["file"]][0].source for row in table] == ["given", "predicted"]
    with pytest.raises(SpeechmaniError, match="never replaced"):
        jobs.suggest("corpus", "round1", budget=2, utterances=True)


@pytest.mark.parametrize(
    ("respelt", "named"),
    [
        ({"u": "у", "a": "а"}, "It has 'у', 'а'"),
        (dict(zip("áíú", "aiu", strict=True)), "'◌\u0301'"),
    ],
    ids=["another script", "no tones"],
)
def test_a_text_in_another_spelling_is_refused_with_its_letters(here, respelt, named):
    text(here / "other.txt", " ".join(WORDS * 40).translate(str.maketrans(respelt)))
    with pytest.raises(SpeechmaniError, match=f"other.txt.*another spelling.*{named}"):
        transcribe(text="other.txt")


def test_with_nothing_to_learn_from_the_message_says_what_to_give(here):
    without_transcripts(here)
    with pytest.raises(SpeechmaniError, match=r"no transcript was found.*--text"):
        transcribe()
    with pytest.raises(SpeechmaniError, match="how the letters sound"):
        transcribe(spelling=None, text="text.txt")
    text(here / "other.txt", "привет мир " * 20)
    with pytest.raises(SpeechmaniError, match=r"'и'.*cannot spell"):
        transcribe(text="other.txt")
    assert not (here / "out").exists()


def test_a_long_transcript_with_no_times_is_cut_up_and_learned_from(here):
    texts = sentences(28, seed=3)
    (here / "long/ann").mkdir(parents=True)
    sound = np.concatenate([said(each, seed) for seed, each in enumerate(texts)])
    write_audio(here / "long/ann/story.wav", sound, RATE)
    text(here / "long/ann/story.txt", " ".join(texts))
    result = jobs.transcribe("long", "out", spelling="rules.txt")
    assert len(result.annotations["ann/story.wav"].words) == 56
    assert result.evaluation.transcribed_s > 0.8 * len(sound) / RATE > 20


def test_each_speaker_of_a_conversation_gets_drafts_in_their_own_turns(here):
    write_audio(
        here / "corpus/talk.wav", np.concatenate([said("ási umu"), said("shúma umu")]), RATE
    )
    turns = [(0, 0.88, "ann"), (0.88, 0.99, "bo")]
    lines = (f"SPEAKER talk 1 {at} {length} <NA> <NA> {who} <NA> <NA>" for at, length, who in turns)
    text(here / "corpus/talk.rttm", "\n".join(lines))
    first, second = transcribe(text="text.txt").utterances["talk.wav"]
    assert (first.speaker, second.speaker) == ("ann", "bo")
    assert first.end <= 0.88 <= second.start
