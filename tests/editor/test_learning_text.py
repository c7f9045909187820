"""The editor on the results of `transcribe`."""

import csv
import json
import warnings
from urllib.request import urlopen

import pytest
from toy_language import RULES, sentences, write_corpus

from speechmani import Transcriber, jobs

pytestmark = pytest.mark.usefixtures("whisper")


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

        def ask(name, body=None):
            return json.load(
                urlopen(f"{editor.address}api/{name}", body and json.dumps(body).encode())
            )

        assert ["shúma", False] in ask("words?word=shu")
        was = ask("utterances?recording=&start=0&end=0")["rows"][3]["token"]["interval"]
        right = f"{texts[3].split()[0]} shishi"
        after = was | {"label": right, "source": "checked", "confidence": None}
        patch = {"speaker": "", "level": "utterances", "before": [was], "after": [after]}
        assert ask("edits", [{"id": "a", "recording": "ann/03.wav", "patches": [patch]}])["saved"]
        status = {"busy": True, "revision": -1}
        while status["busy"]:
            status = ask(f"status?recording=&start=0&end=0&after={status['revision']}")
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
