"""The editor on the results of `transcribe`."""

import csv
import warnings
from urllib.parse import quote

import pytest
from quick_editor import ask, finished
from toy_language import RULES, sentences, write_corpus

from speechmani import Transcriber, jobs, read_corpus

pytestmark = pytest.mark.usefixtures("whisper")


def retype(editor, number, text):
    token = ask(editor, "utterances?recording=&start=0&end=0")["rows"][number]["token"]
    after = token["interval"] | {"label": text, "source": "checked", "confidence": None}
    patch = {"speaker": "", "level": "utterances", "before": [token["interval"]], "after": [after]}
    edit = {"id": "a", "recording": token["recording"], "patches": [patch]}
    assert ask(editor, "edits", [edit])["saved"]


def test_a_corrected_text_is_aligned_and_learned_and_drafts_keep_their_times(
    tmp_path, out, monkeypatch
):
    texts = sentences(6, seed=1)
    corpus = write_corpus(tmp_path / "corpus", texts, transcribed=3)
    (rules := tmp_path / "rules.txt").write_text(RULES, encoding="utf-8")
    (text := tmp_path / "text.txt").write_text("\n".join(sentences(60, seed=2)), encoding="utf-8")
    drafts = jobs.transcribe(corpus, out.path, spelling=rules, text=text).utterances
    update, learned = Transcriber.update, []

    def recorded(transcriber, recordings):
        learned.extend(s.label for each in recordings for s in each.utterances)
        return update(transcriber, recordings)

    monkeypatch.setattr(Transcriber, "update", recorded)
    with warnings.catch_warnings(action="error"), jobs.edit(corpus, out.path) as editor:
        finished(editor)
        offers = ask(editor, "words?word=shu&recording=ann/03.wav&start=0&end=1")
        assert {"text": "shúma", "replaces_previous": False, "is_new": False} in offers
        retype(editor, 3, right := f"{texts[3].split()[0]} shishi")
        status = finished(editor)
    assert "learned" in status["activity"]
    assert (status["progress"]["unit"], status["progress"]["checked"]) == ("words", 8)
    assert learned == [right]
    assert [row["label"] for row in out.rows(word="shishi", source="aligned")] == list("ʃiʃi")
    with (out.path / "transcripts.csv").open(encoding="utf-8-sig") as table:
        rows = list(csv.DictReader(table))[3:]
    assert [row["source"] for row in rows] == ["checked", "predicted", "predicted"]
    for row in rows[1:]:
        assert float(row["end"]) == pytest.approx(drafts[row["file"]][0].end, abs=1e-3)
        assert {each["word"] for each in out.rows(file=row["file"])} == set(row["text"].split())


def test_a_model_from_another_corpus_offers_its_words_and_learns_on(tmp_path, out):
    taught = write_corpus(tmp_path / "taught", sentences(4, seed=1), transcribed=4)
    corpus = write_corpus(tmp_path / "corpus", sentences(2, seed=3), transcribed=0)
    (rules := tmp_path / "rules.txt").write_text(RULES, encoding="utf-8")
    Transcriber(spelling=rules).fit(read_corpus(taught)).save(model := tmp_path / "other.model")
    jobs.transcribe(corpus, out.path, model=model)
    word = sentences(4, seed=1)[0].split()[0]
    with jobs.edit(corpus, out.path) as editor:
        retype(editor, 0, "shishi")
        assert "learned" in finished(editor)["activity"]
        offers = ask(editor, f"words?word={quote(word[:-1])}&recording=ann/01.wav&start=0&end=1")
    assert {"text": word, "replaces_previous": False, "is_new": False} in offers
    assert [row["label"] for row in out.rows(word="shishi", source="aligned")] == list("ʃiʃi")
