import json

import pytest

from speechmani import Segment
from speechmani.corpus import Tier, write_annotation, write_table


def write(path, **tiers):
    """Each tier's labels are 0.1 s long, and "_" is an empty interval."""
    path.parent.mkdir(parents=True, exist_ok=True)
    made = [
        Tier(name, tuple(Segment(i / 10, (i + 1) / 10, c.strip("_")) for i, c in enumerate(labels)))
        for name, labels in tiers.items()
    ]
    write_annotation(path, made)
    return path


@pytest.fixture
def scores(speechmani, tmp_path):
    def run(*options, ref="ref", hyp="hyp"):
        result = speechmani("score", tmp_path / ref, tmp_path / hyp, "--json", *options)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout, parse_constant=pytest.fail) | {"stderr": result.stderr}

    return run


def test_two_files_of_any_name_and_format(speechmani, scores, tmp_path):
    write(tmp_path / "true.TextGrid", phones="_kaʃ_")
    (tmp_path / "guess.txt").write_text("0.1\t0.23\tg\n0.23\t0.3\ta\n0.3\t0.4\tʃ\n", "utf-8")
    found = scores(ref="true.TextGrid", hyp="guess.txt")
    assert (found["phone_error_rate"], found["boundary_recall"]) == (pytest.approx(1 / 3), 3 / 4)
    assert {"reference": "k", "hypothesis": "g", "tokens": 1} in found["confusions"]
    assert scores("--tolerance", 0.03, ref="true.TextGrid", hyp="guess.txt")["boundary_recall"] == 1
    table = speechmani("score", tmp_path / "true.TextGrid", tmp_path / "guess.txt").stdout
    assert "33.3%" in table
    assert "3 reference phones: 1 substitution, 0 deletions, 0 insertions." in table


def test_parallel_folders_pair_speaker_by_speaker(speechmani, scores, tmp_path):
    for speaker, labels in ("ana", "ab"), ("ben", "cd"):
        write(tmp_path / "ref" / "lab" / speaker / "1.TextGrid", phones=labels)
        write(tmp_path / "hyp" / "wav" / speaker / "1.TextGrid", phones=labels)
    write(tmp_path / "ref" / "lab" / "cai" / "1.TextGrid", phones="ef")
    found = scores()
    assert (found["recordings"], found["phone_error_rate"]) == (2, 0)
    assert "nothing pairs with 1 reference (lab/cai/1)" in found["stderr"]
    assert scores(hyp="hyp/wav/ben", ref="ref/lab/ben")["recordings"] == 1
    assert speechmani("score", tmp_path / "ref", tmp_path / "hyp", "--strict").exit_code == 1


def test_the_predicted_tier_is_scored_and_not_the_original_beside_it(scores, tmp_path):
    write(tmp_path / "ref" / "1.TextGrid", phones="abcd")
    write(tmp_path / "hyp" / "1.TextGrid", phones="abcd", predicted="abcx")
    assert scores()["phone_error_rate"] == scores("--tier", "phones")["phone_error_rate"] == 0.25
    assert scores("--hyp-tier", "phones")["phone_error_rate"] == 0


def test_a_phone_in_an_empty_interval_is_an_error_unless_that_is_unknown(scores, tmp_path):
    write(tmp_path / "ref" / "1.TextGrid", phones="_ab_")
    write(tmp_path / "hyp" / "1.TextGrid", predicted="xab_")
    assert scores()["phone_error_rate"] == 0.5
    assert scores()["empty_time_with_phone"] == pytest.approx(0.5)
    assert scores("--empty", "unknown")["phone_error_rate"] == 0


def test_labels_that_were_given_or_checked_are_not_scored(speechmani, scores, tmp_path):
    sources = {"all": "gggg", "part": "gcpp", "none": "pppp"}
    words = {"g": "given", "c": "checked", "p": "predicted"}
    rows = []
    for name, letters in sources.items():
        write(tmp_path / "ref" / "ana" / f"{name}.TextGrid", phones="abcd")
        write(
            tmp_path / "hyp" / "ana" / f"{name}.TextGrid",
            predicted="abcd" if name == "all" else "abcx",
        )
        rows += [(f"ana/{name}.wav", n / 10, n / 10 + 0.1, words[c]) for n, c in enumerate(letters)]
    write_table(tmp_path / "hyp" / "segments.csv", ("file", "start", "end", "source"), rows)
    for found in scores(), scores(ref="ref/ana", hyp="hyp/ana"):
        assert (found["recordings"], found["reference_phones"]) == (2, 6)
        assert found["phone_error_rate"] == pytest.approx(2 / 6)
    result = speechmani(
        "score", tmp_path / "ref/ana/all.TextGrid", tmp_path / "hyp/ana/all.TextGrid"
    )
    assert (result.exit_code, result.stdout) == (1, "")
    assert "no prediction" in result.stderr


def test_a_reference_that_is_labelled_in_part_is_not_taken_for_pauses(speechmani, scores, tmp_path):
    write(tmp_path / "ref" / "1.TextGrid", phones="ab" + "_" * 30)
    write(tmp_path / "hyp" / "1.TextGrid", predicted="ab" * 16)
    assert "--empty unknown" in speechmani("score", tmp_path / "ref", tmp_path / "hyp").stderr
    assert scores("--empty", "unknown")["phone_error_rate"] == 0
    assert scores("--empty", "silence")["phone_error_rate"] == 15


def test_given_labels_among_the_predicted_get_a_warning(scores, tmp_path):
    for name, labels in ("given", "abcdef"), ("new", "abcxef"):
        write(tmp_path / "ref" / f"{name}.TextGrid", phones="abcdef")
        write(tmp_path / "hyp" / f"{name}.TextGrid", predicted=labels)
    assert "1 recording matched the reference exactly (given)" in scores()["stderr"]


@pytest.mark.parametrize(
    ("ref", "options", "message"),
    [
        ("missing", [], "no such file or folder"),
        ("ref", [], "no recording here has a name in"),
        ("ref", ["--tier", "tones"], "tier 'tones'"),
        ("ref", ["--tolerance", "20"], "For 20 ms give 0.02"),
    ],
)
def test_bad_input(speechmani, tmp_path, ref, options, message):
    write(tmp_path / "ref" / "1.TextGrid", phones="ab")
    write(tmp_path / "hyp" / "2.TextGrid", phones="ab")
    result = speechmani("score", tmp_path / ref, tmp_path / "hyp", *options)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
