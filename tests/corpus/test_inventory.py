import pytest
from corpus_files import text

from speechmani import SpeechmaniError
from speechmani.corpus import Inventory, as_inventory


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_inventory_as_people_type_it(tmp_path, encoding):
    path = text(
        tmp_path / "phones.txt", "# vowels\r\n/a/, aː;i\tt͡ʃ\r\nsh=ʃ\nng = ŋ # velar\n", encoding
    )
    expected = {"a": "a", "aː": "aː", "i": "i", "t͡ʃ": "t͡ʃ", "sh": "ʃ", "ng": "ŋ"}
    assert as_inventory(path).sounds == expected


@pytest.mark.parametrize(
    ("phones", "message"),
    [
        ("a i ε", "looks like the IPA's “ɛ”"),
        ("a i ɡ g", "“ɡ” is listed twice"),
        ("a ʃ $", "“\\$”"),
        ("a", "from 2"),
        ("a i sh", "“sh” is .s. and then .h.*“sh = IPA”"),
    ],
)
def test_a_fault_is_named(phones, message):
    with pytest.raises(SpeechmaniError, match=message):
        Inventory.of(phones)


def test_a_phone_map_renames_it():
    folded = Inventory.of("aa ao ix pcl q").mapped({"ao": "aa", "ix": "ih", "pcl": "sil", "q": ""})
    assert folded == Inventory({"aa": "ɑ", "ih": "ɨ"}, "sil")
