"""check, convert and fetch."""

from xml.etree import ElementTree

import pytest
from corpus_files import MAN, chirp, eaf, eaf_tier, grid, sound, text

from speechmani import SpeechmaniError, jobs


def test_check_counts_a_sound_corpus(speechmani, tmp_path):
    for name in ("ana/1", "ana/2", "ben/1"):
        sound(tmp_path / f"{name}.wav")
    grid(tmp_path / "ana/1.TextGrid", [*MAN[:2], (0.5, 1, "???")])
    grid(tmp_path / "ben/1.TextGrid", [(0, 0.75, "a"), (0.75, 1, "[b]")])
    result = jobs.check(tmp_path)
    assert result.phones[0] == jobs.PhoneCount("a", tokens=2, duration_s=1.0, speakers=2)
    assert result.speakers[0] == jobs.SpeakerCount("ana", 2, 2.0, tokens=2, labelled_s=0.5)
    assert result.unlabelled_tokens == 1
    run = speechmani("check", tmp_path)
    assert run.exit_code == 0
    assert ["[b]", "1", "0.004", "1"] in map(str.split, run.stdout.splitlines())
    assert run.stdout.endswith("No problems.\n")


def test_check_lists_every_problem_in_one_pass(speechmani, tmp_path):
    sound(tmp_path / "a.wav"), sound(tmp_path / "b.wav")
    text(tmp_path / "empty.wav", "")
    text(tmp_path / "a.TextGrid", "")
    grid(tmp_path / "b.TextGrid", [(0, 3, "a")])
    whole = (flac := sound(tmp_path / "c.flac", chirp(16000, 10))).read_bytes()
    flac.write_bytes(whole[:20000] + bytes(3000) + whole[23000:])
    run = speechmani("check", tmp_path, "--strict", "--labels", text(tmp_path / "t.csv", "x\n"))
    named = {line.split(": ")[1] for line in run.stdout.splitlines() if line.startswith("Error")}
    assert named == {"empty.wav", "a.TextGrid", "b.TextGrid", "c.flac", "t.csv"}
    assert run.exit_code == 1


def test_convert_to_a_table_and_back(speechmani, tmp_path):
    intervals = [(-0.5, 0.25, " a\u0303"), (0.25, 0.5, ""), (0.5, 1.0, "=1+1")]
    source = grid(tmp_path / "a.TextGrid", span=(-0.5, 1), z=intervals, bursts=[(0.5, "b")])
    for names in (["a.TextGrid", "b.csv"], ["b.csv", "c.TextGrid"], ["c.TextGrid", "d.csv"]):
        assert speechmani("convert", *(source.with_name(name) for name in names)).exit_code == 0
    expected = 'tier,start,end,label\nz,-0.5,0.25," a\u0303"\nz,0.5,1.0,\'=1+1\nbursts,0.5,0.5,b\n'
    assert (tmp_path / "b.csv").read_text(encoding="utf-8") == expected
    assert (tmp_path / "d.csv").read_text(encoding="utf-8") == expected


def test_convert_drops_no_tier_unasked(speechmani, tmp_path):
    source = grid(tmp_path / "a.TextGrid", words=[(0, 1, "a man")], phones=MAN)
    run = speechmani("convert", source, tmp_path / "a.ctm")
    assert (run.exit_code, "--tier one of 'words', 'phones'" in run.stderr) == (1, True)
    speechmani("convert", source, tmp_path / "a.ctm", "--tier", "phones")
    assert (tmp_path / "a.ctm").read_text().splitlines()[1] == "a 1 0.25 0.25 a"
    run = speechmani("convert", source, tmp_path / "b.ctm", "--tier", "1")
    assert (run.exit_code, "'a man'" in run.stderr) == (1, True)


def test_convert_keeps_unlabelled_points_or_refuses(tmp_path):
    source = grid(tmp_path / "a.TextGrid", bursts=[(0.5, "")])
    assert jobs.convert(source, tmp_path / "a.csv").path.read_text().endswith("bursts,0.5,0.5,\n")
    for name in ("a.eaf", "a.ctm"):
        with pytest.raises(SpeechmaniError, match=r"points .* tier 'bursts'"):
            jobs.convert(source, tmp_path / name)


def test_elan_links_are_bare_paths(tmp_path):
    audio = sound(tmp_path / "día 1" / "5%20 ŋ.wav")
    out = jobs.convert(grid(audio.with_suffix(".TextGrid")), tmp_path / "story.eaf").path
    media = ElementTree.parse(out).find("HEADER/MEDIA_DESCRIPTOR")
    assert media.get("RELATIVE_MEDIA_URL") == "./día 1/5%20 ŋ.wav"
    assert media.get("MEDIA_URL") == f"file:///{audio.resolve().as_posix().lstrip('/')}"
    audio.with_suffix(".TextGrid").unlink()
    assert len(jobs.check(tmp_path).phones) == 3


def test_convert_warns_of_times_that_elan_does_not_have(speechmani, tmp_path):
    source = eaf(tmp_path / "a.eaf", [0, None, 900], eaf_tier("t", (1, 1, 2, "m"), (2, 2, 3, "a")))
    assert "spread evenly" in speechmani("convert", source, tmp_path / "a.csv").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.TextGrid", "a.TextGrid"], "never changed"),
        (["a.TextGrid", "a.phn"], "no format that can be written"),
        (["b.TextGrid", "a.csv"], "b.TextGrid: cannot read it"),
        (["a.TextGrid", "a.csv", "--tier", "x"], "no tier 'x'. Give --tier one of 'phones' (1)"),
    ],
)
def test_convert_refuses(speechmani, tmp_path, monkeypatch, arguments, message):
    before = grid(tmp_path / "a.TextGrid").read_bytes()
    monkeypatch.chdir(tmp_path)
    run = speechmani("convert", *arguments)
    assert (run.exit_code, message in run.stderr) == (1, True)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_fetch_shows_the_terms_of_a_corpus_that_is_there(speechmani, tmp_path):
    sound(tmp_path / "voxangeles" / "a.wav")
    run = speechmani("fetch", "voxangeles", "--data", tmp_path)
    assert all(part in run.stdout for part in ("CC BY-NC 4.0", "Chodroff", "Already in"))


def test_fetch_lists_the_names_that_it_knows(speechmani):
    run = speechmani("fetch", "buckeye")
    assert (run.exit_code, "timit-sample" in run.stderr) == (1, True)


def test_check_says_what_cannot_be_aligned(tmp_path):
    sound(tmp_path / "a.wav"), sound(tmp_path / "b.wav")
    result = jobs.check(tmp_path, spelling="ipa")
    assert (result.ok, "no transcript was found" in str(result.problems)) == (False, True)
    text(tmp_path / "a.txt", "ma")
    assert [problem.file for problem in jobs.check(tmp_path, spelling="ipa").problems] == ["b.wav"]
    text(tmp_path / "a.txt", "kůň žluťoučký", "cp1250")
    result = jobs.check(tmp_path, spelling=text(tmp_path / "rules", "k k\nů uː\nň ɲ"))
    assert (result.ok, "the encoding may be the cause" in str(result.problems)) == (False, True)
