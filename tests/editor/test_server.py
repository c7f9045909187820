import io
import json
import shutil
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pytest
import soundfile
from quick_editor import finished

from speechmani import SpeechmaniError, jobs, read_corpus
from speechmani.corpus import Results


def ask(editor, path, body=None, token=None, **headers):
    """The path goes out as it is written, with no tidying of dots."""
    address = urlsplit(editor.address)
    connection = HTTPConnection(address.netloc)
    prefix = address.path if token is None else token
    connection.request("POST" if body else "GET", prefix + path, body and json.dumps(body), headers)
    response = connection.getresponse()
    return response.status, response.read()


def relabelling(label, start=0.2, end=0.3, recording="002.wav"):
    after = {"start": start, "end": end, "label": label, "source": "checked"}
    patch = {"speaker": "", "level": "phones", "before": [], "after": [after]}
    return [{"id": label, "recording": recording, "patches": [patch]}]


def saved(editor, edits):
    return json.loads(ask(editor, "api/edits", edits)[1])["saved"]


def test_only_our_own_page_is_answered(editor, folders):
    grid = folders[1] / "002.TextGrid"
    before = grid.read_bytes()
    assert urlsplit(editor.address).hostname == "127.0.0.1"
    assert ask(editor, "")[0] == ask(editor, "api/recordings")[0] == 200
    strangers = [
        {"token": "/"},
        {"token": "/guess/"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "null"},
        {"Host": "elsewhere.example"},
    ]
    for stranger in strangers:
        assert ask(editor, "api/recordings", **stranger)[0] == 403
        assert ask(editor, "api/edits", relabelling("x"), **stranger)[0] == 403
    assert grid.read_bytes() == before


def test_no_file_outside_is_served(editor, folders):
    outside = folders[0].parent / "outside.wav"
    soundfile.write(outside, np.ones(1600) / 2, 16000)
    for path in ("../_server.py", "..%2f_server.py", "tsconfig.json", f"/{outside}"):
        assert ask(editor, path)[0] == 404
    for name in ("../outside.wav", outside):
        assert ask(editor, f"api/sound?recording={name}&start=0&end=0.1")[0] == 404
        assert not saved(editor, relabelling("x", recording=str(name)))


def test_a_stretch_is_played_exactly(editor, folders):
    samples, rate = soundfile.read(folders[0] / "002.wav")
    _, sound = ask(editor, "api/sound?recording=002.wav&start=0.25&end=0.5")
    assert soundfile.read(io.BytesIO(sound))[0] == pytest.approx(samples[rate // 4 : rate // 2])


@pytest.mark.parametrize(("start", "end"), [(0.3, 0.2), (-1, 0.2), (0.2, 1e6)])
def test_an_impossible_edit_changes_nothing(editor, folders, start, end):
    before = (folders[1] / "002.TextGrid").read_bytes()
    assert not saved(editor, relabelling("x", start, end))
    assert (folders[1] / "002.TextGrid").read_bytes() == before


def test_edits_that_wait_are_written_together_and_count_once(editor, out, monkeypatch):
    save, writes = Results.save, []

    def counted(results, recording, annotation, **options):
        writes.append({s.label for s in annotation.phones if s.source == "checked"})
        return save(results, recording, annotation, **options)

    monkeypatch.setattr(Results, "save", counted)
    edits = [*relabelling("x"), *relabelling("y", 0.3, 0.4), *relabelling("z", 0.4, 0.5)]
    assert saved(editor, edits) == saved(editor, edits) == ["x", "y", "z"]
    assert next(filter(None, writes)) == {"x", "y", "z"} <= set(out.labels())


def test_a_port_in_use_is_named(editor, folders):
    with pytest.raises(SpeechmaniError, match="Leave the option out"):
        jobs.edit(*folders, port=urlsplit(editor.address).port)


def test_a_draft_from_an_inventory_is_edited_without_it(spoken, whisper, tmp_path):
    corpus = shutil.copytree(
        spoken / "man01", tmp_path / "bare", ignore=shutil.ignore_patterns("*.TextGrid")
    )
    jobs.label(corpus, tmp_path / "out", inventory="i a u m s")
    with jobs.edit(corpus, tmp_path / "out") as editor:
        assert finished(editor)["phones"] == list("aimsu")


@pytest.mark.filterwarnings("ignore:.*does not fit the sound")
def test_a_corrected_text_is_aligned_again(spoken, tmp_path, out):
    (corpus := tmp_path / "corpus").mkdir()
    for said in read_corpus(spoken / "man01").recordings:
        (corpus / said.name).write_bytes(said.path.read_bytes())
        phones = [each for each in said.segments if each.label != "sil"]
        right = "".join(each.label for each in phones)
        (corpus / said.name).with_suffix(".txt").write_text(right[:-2], encoding="utf-8")
    jobs.align(corpus, out.path)
    with jobs.edit(corpus, out.path) as editor:
        tiers = json.loads(ask(editor, "api/annotation?recording=004.wav&start=0&end=9")[1])[
            "tiers"
        ]
        [[was]] = (tier["intervals"] for tier in tiers if tier["level"] == "utterances")
        after = was | {"label": f"{right[:3]} {right[3:]}", "source": "checked"}
        patch = {"speaker": "", "level": "utterances", "before": [was], "after": [after]}
        assert saved(editor, [{"id": "text", "recording": "004.wav", "patches": [patch]}])
    rows = out.rows(file="004.wav", source="aligned")
    assert [row["label"] for row in rows] == list(right)
    assert {row["word"] for row in rows} == {right[:3], right[3:]}
    errors = [float(row["end"]) - true.end for row, true in zip(rows, phones, strict=True)]
    assert np.median(np.abs(errors)) < 0.02
