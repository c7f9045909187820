import pytest

from speechmani import SpeechmaniError
from speechmani.corpus import MeasuredVowel, read_area_functions, read_vowel_formants


@pytest.fixture
def table(tmp_path):
    def write(text):
        path = tmp_path / "my shape.csv"
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize(
    "text",
    [
        "length_cm,area_cm2\n9,1.5\n8,0\n",
        "\ufeffLength cm;Area cm2\r\n9;1,5\r\n8;0\r\n\r\n",
        "section,area_cm2,length_cm\n10,0,8\n9,1.5,9\n",
    ],
)
def test_one_shape_is_named_after_its_file(table, text):
    [(name, tract)] = read_area_functions(table(text)).items()
    assert (name, tract.length_cm.tolist(), tract.area_cm2.tolist()) == (
        "my_shape",
        [9, 8],
        [1.5, 0],
    )


def test_names_keep_their_case(table):
    shapes = read_area_functions(table("vowel,length_cm,area_cm2\ni,9,8\nI,17,3\ni,7,1\n"))
    assert {name: t.area_cm2.tolist() for name, t in shapes.items()} == {"i": [8, 1], "I": [3]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("length_cm,area_cm2\n", "no rows"),
        ("length_cm,area_cm2\n5,1\n6,2\n5,3\n16,6\n", "line 5: this row looks like the total"),
        ("length_cm,area_cm2\n1,2\n1,-2\n", "line 3: area_cm2 is '-2'"),
        ("length_cm,area_cm2\n1,\n", "line 2: area_cm2 is ''"),
        ("length_cm,area_cm2\n0,2\n1,2\n", "line 2: length_cm is 0"),
        ("length_cm,area_cm2\n5,2\n10,2\n15,2\n16,2\n17,2\n", "not its distance from the glottis"),
        ("section,length_cm,area_cm2\n1,1,2\n1,1,2\n", "also on line 2"),
        ("vowel,length_cm,area_cm2\na,1,2\n,1,2\n", "line 3: vowel is empty"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(table, text, message):
    with pytest.raises(SpeechmaniError, match=message):
        read_area_functions(table(text))


def test_unmeasured_vowels_are_left_out(table):
    path = table("label,F1,F2\ni,300,2300\na,--undefined--,1200\nu,0,800\no,,\ne,NA,NA\n")
    assert read_vowel_formants(path) == [MeasuredVowel("i", 300, 2300)]


def test_formants_in_kilohertz_or_bark_are_refused(table):
    with pytest.raises(SpeechmaniError, match="in Hz"):
        read_vowel_formants(table("f1,f2\n0.3,2.3\n"))
