import csv

import openpyxl
import pytest
from corpus_files import text

from speechmani import SpeechmaniError
from speechmani.corpus import Problems, read_table, write_table
from speechmani.corpus.tables._phone_map import read_phone_map

ROWS = [("a b.wav", 0.125, "é"), ("c.wav", 1.5, "NA")]
CLEAN = "file,start,label\na b.wav,0.125,é\nc.wav,1.5,NA\n"


def read(path):
    rows = read_table(path, ["file"], ["start", "label"])
    return [(row["file"], row.number("start"), row["label"]) for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("0.125", "0,125").replace("1.5", "1,5"),
        CLEAN.replace("0.125", '"0,125"').replace("1.5", '"1,5"'),
        CLEAN.replace(",", "\t").replace("\n", "\r\n"),
        CLEAN.replace(",", ", ").replace("\n", " ,\r"),
        "sep=,\nVowels, 2024\nfile\n\n" + CLEAN + ",,\n\n",
        '"Vowels" of Ana\n' + CLEAN,
        CLEAN.replace("é\n", "e\u0301\n , ,\nfile,start,label\n"),
        "Label,note,Start (s), FILE\né,x,1.25e-1,a b.wav\nNA,,１.５,c.wav",
    ],
)
def test_as_people_save_it(tmp_path, content):
    assert read(text(tmp_path / "t.csv", content)) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    assert read(text(tmp_path / "t.csv", CLEAN, encoding)) == ROWS


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the file"])
    sheet = book.create_sheet()
    for row in [["Vowels"], [], ["File", "Start", "Label"], *ROWS, ["d", 2, 1], ["e", None, "=a"]]:
        sheet.append(row)
    book.save(tmp_path / "t.XLSX")
    assert read(tmp_path / "t.XLSX") == [*ROWS, ("d", 2, "1"), ("e", None, "=a")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "The file is empty"),
        ("t.csv", "name,start\na,1\n", "no header names the column 'file'. Found 'name', 'start'"),
        ("t.csv", "file,start,Start\na,1,2\n", "line 1: two columns are named start"),
        ("t.csv", "file,start,label\na,0,5,x\n", "line 2 has more cells .* decimal comma"),
        ("t.csv", "file;start\na;0.5\nb;1,250\n", "line 3: start is 1,250, which is ambiguous"),
        ("t.csv", "file,start\na,NaN\n", "line 2: start is 'NaN'"),
        ("t.csv", "file,start\na,0:01.5\n", "line 2: start is '0:01.5'"),
        ("t.csv", "file,label\na,#NAME?\n", "line 2: label is the spreadsheet error"),
        ("t.csv", 'file,label\na,"a\nb,c\nd,"e\n', "line 2: a quotation mark"),
        ("t.xlsx", CLEAN, "not a readable workbook"),
        ("t.xls", CLEAN, "Save it as .xlsx"),
    ],
)
def test_the_cause_is_named(tmp_path, name, content, message):
    with pytest.raises(SpeechmaniError, match=f"{name}: .*{message}"):
        read(text(tmp_path / name, content))


def test_text_never_becomes_a_formula(tmp_path):
    labels = ["=1+1", "@U", "-a", "+a", "@", "'=a", "'a", "a;=1+1", "</script><b>"]
    write_table(tmp_path / "t.csv", ["label", "=x"], [[label, -1.5] for label in labels])
    with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["label", "'=x"]
    assert [row[0] for row in rows] == ["'=1+1", "'@U", "'-a", "'+a", "@", "''=a", *labels[6:]]
    assert {row[1] for row in rows} == {"-1.5"}
    assert [row["label"] for row in read_table(tmp_path / "t.csv", ["label"])] == labels


@pytest.mark.parametrize(
    "content",
    [
        "from,to\nax,ə\n@U,o\nq,\n",
        "My map\n\nTo;From;why\nə;ax;\no;'@U;\n;q;rare\n",
        "new,old\nə,ax\no,@U\n,q\n",
        "ax\tə\n@U\to\nq\n",
        "ax   ə\n@U o \nq\n",
        "ax, ə\n@U, o\nq,\n",
    ],
)
def test_phone_maps(tmp_path, content):
    assert read_phone_map(text(tmp_path / "map.txt", content), Problems()) == {
        "ax": "ə",
        "@U": "o",
        "q": "",
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\na,c\n", "line 2: 'a' becomes 'c' here"),
        ("a b c\n", "two columns"),
        ("a\n", "two col"),
    ],
)
def test_unclear_phone_maps(tmp_path, content, message):
    with pytest.raises(SpeechmaniError, match=message):
        read_phone_map(text(tmp_path / "map.txt", content), Problems())
