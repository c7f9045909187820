import hashlib
import io
import re
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import soundfile
from corpus_files import text

from speechmani import SpeechmaniError, jobs, read_corpus
from speechmani.corpus import Speller, read_table
from speechmani.corpus.datasets._catalogue import described_corpora, read_description


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body, missing_bytes = self.server.reply
        if isinstance(body, dict):  # by the end of the address
            body = next((each for end, each in body.items() if self.path.endswith(end)), None)
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"") + missing_bytes))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def fetch(server, tmp_path, monkeypatch):
    """Serve `body` on loopback, and fetch it to ``tmp_path/data/toy``."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("SPEECHMANI_DATA", str(tmp_path / "data"))

    def run(body, settings="", missing_bytes=0):
        server.reply = body, missing_bytes
        about = "".join(
            f'{key} = "{key}!"\n' for key in ("title", "source", "licence", "citation", "layout")
        )
        archive = f'[[archives]]\nurl = "http://127.0.0.1:{server.server_port}/toy"\n{settings}'
        return jobs.fetch(text(tmp_path / "toy.toml", about + archive))

    return run


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, link=None):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:bz2") as archive:
        if link:
            member = tarfile.TarInfo(link[0])
            member.type, member.linkname = tarfile.SYMTYPE, link[1]
            archive.addfile(member)
        for name, content in files.items():
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "toy.toml")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_corpus_is_unpacked_once(fetch, tmp_path, pack):
    body = pack({"toy-1/wav/a.wav": b"a", "toy-1/men.zip": zipped({"m.wav": b"m"}), "toy-1/x": b""})
    digest = hashlib.sha256(body).hexdigest()
    settings = f'keep = ["wav", "men.zip"]\ninner = ["men.zip"]\nsha256 = "{digest}"'
    result = fetch(body, settings)
    assert (result.folder, result.downloaded) == (tmp_path / "data" / "toy", True)
    assert (result.licence, result.citation) == ("licence!", "citation!")
    assert contents(result.folder) == {"wav/a.wav": b"a", "men/m.wav": b"m"}
    assert not fetch(None).downloaded


GOOD = {"a.wav": bytes(range(256)) * 40, "b.wav": b"b"}


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        (None, {}, r"download failed \(404"),
        (zipped(GOOD), {"missing_bytes": 1000}, "download failed"),
        (zipped(GOOD)[:-50], {}, "not a whole zip or tar"),
        (tarred(GOOD)[:-50], {}, "not a whole zip or tar|damaged or incomplete"),
        (zipped(GOOD)[:60] + bytes(20) + zipped(GOOD)[80:], {}, "damaged or incomplete"),
        (b"<html>Sign in</html>", {}, "not a whole zip or tar"),
        (zipped(GOOD), {"settings": f'sha256 = "{"0" * 64}"'}, "checksum"),
        (zipped(GOOD), {"missing_bytes": 10**10}, "too large"),
        (zipped(GOOD), {"settings": "size = 1"}, "does not describe a corpus"),
    ],
    ids=range(9),
)
def test_a_broken_download_leaves_nothing(fetch, tmp_path, body, options, message):
    with pytest.raises(SpeechmaniError, match=message):
        fetch(body, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["toy.toml"]


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("name", ["../out", "a/../../out", "..\\out", "{tmp}/out", "C:out"])
def test_a_path_that_leaves_the_folder_is_refused(fetch, tmp_path, pack, name):
    with pytest.raises(SpeechmaniError, match="leads outside"):
        fetch(pack({**GOOD, name.format(tmp=tmp_path): b"x"}))
    assert not contents(tmp_path)


def test_a_link_is_not_followed(fetch, tmp_path):
    fetch(tarred({"door/out": b"x", "a": b"a"}, link=("door", str(tmp_path))))
    assert contents(tmp_path) == {"data/toy/door/out": b"x", "data/toy/a": b"a"}


@pytest.mark.parametrize(("limit", "value"), [("MAX_UNPACKED_BYTES", 5000), ("MAX_FILES", 1)])
def test_an_archive_past_a_limit_is_not_unpacked(fetch, tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(f"speechmani.corpus.datasets._download.{limit}", value)
    monkeypatch.setattr("speechmani.corpus.datasets._download._extract", pytest.fail)
    with pytest.raises(SpeechmaniError, match="too large"):
        fetch(zipped(GOOD))


def test_our_descriptions():
    descriptions = {name: read_description(name) for name in described_corpora()}
    assert {name for name, about in descriptions.items() if not about.is_downloadable} == {"timit"}
    assert {"timit-sample", "hillenbrand", "arctic-slt", "voxangeles"} < set(descriptions)
    assert all(about.licence and about.citation for about in descriptions.values())


@pytest.fixture
def fetch_ours(server, tmp_path, monkeypatch):
    """Fetch one of our descriptions, with every address turned to the local server."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def run(name, replies):
        server.reply = replies, 0
        about = described_corpora()[name].read_text("utf-8")
        about = re.sub(
            r'url = "\w+://[^/]+', f'url = "http://127.0.0.1:{server.server_port}', about
        )
        path = text(tmp_path / f"{name}.toml", re.sub(r"sha256 = .*", "", about))
        return jobs.fetch(path, data=tmp_path / "data").folder

    return run


def wav(duration_s):
    samples = np.random.default_rng(0).normal(0, 0.1, duration_s * 16000)
    soundfile.write(buffer := io.BytesIO(), samples, 16000, format="WAV")
    return buffer.getvalue()


def test_mboshi_is_split_so_that_no_test_sentence_is_in_the_text(fetch_ours):
    files = {"repository/README.md": "about", "repository/ZRC_scoring/gold.txt": "no"}
    said = {"train": ["bána", "mwána", "ngá", "wa", "ikóó"], "dev": ["wa", "tsína", "mώsí"]}
    for part, sentences in said.items():
        for number, sentence in enumerate(sentences):
            stem = f"repository/full_corpus_newsplit/{part}/abiayi_{part}_{number}"
            files |= {
                f"{stem}.wav": wav(1),
                f"{stem}.mb.cleaned": f"{sentence}\n",
                f"{stem}.fr": "",
            }
    folder = fetch_ours("mboshi", zipped(files))
    assert sorted(path.name for path in folder.iterdir()) == [
        "audio", "phones.txt", "sentences.txt", "spelling.txt", "transcripts.tsv",
    ]  # fmt: skip
    rows = read_table(folder / "transcripts.tsv", ["file", "set", "text"])
    assert [(row["set"], row["text"]) for row in rows] == [
        ("test", "wa"), ("test", "mώsí"), ("train", "bána"), ("train", "ikóó"),
    ]  # fmt: skip
    assert [each.name for each in read_corpus(folder / "audio").recordings] == [
        row["file"] for row in rows
    ]
    assert (folder / "sentences.txt").read_text("utf-8").split() == ["mwána", "ngá"]
    assert Speller(folder / "spelling.txt").words("ngώ")[0].variants == (("ŋ", "ɡ", "ɔ"),)


def test_each_conversation_gets_its_own_turns(fetch_ours):
    turn = "SPEAKER {} 1 0.5 1.0 <NA> <NA> {} <NA> <NA>\n"
    replies = {
        ".wav": wav(2),
        "sample.rttm": turn.format("sample", "caller").encode(),
        "sample.stm": b"sample 1 caller 0.5 1.5 Hello?\n",
        "train.rttm": "".join(turn.format(f"trn0{n}", f"MEE{n}") for n in range(9)).encode(),
        ".TextGrid": b"",
    }
    folder = fetch_ours("conversation", replies)
    (folder / "interview.TextGrid").unlink()
    found = {r.path.stem: r.annotation.speakers for r in read_corpus(folder).recordings}
    meetings = {f"meeting-trn0{n}": (f"MEE{n}",) for n in range(3, 8)}
    assert found == {"interview": (), "telephone": ("caller",), **meetings}


def test_one_missing_file_leaves_nothing(fetch_ours, tmp_path):
    with pytest.raises(SpeechmaniError, match=r"zip\.test\.gz: the download failed"):
        fetch_ours("usps", {"zip.train.gz": b"digits"})
    assert not list((tmp_path / "data").glob("*"))
