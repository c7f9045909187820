import pytest

from speechmani.measure._labels import label_parts


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("AH0 AH1 AA2 B", "AH,0,, AH,1,, AA,2,, B,,,"),
        ("aa iy t", "aa,,, iy,,, t,,,"),
        ("á a ɛ́ m", "a,,H, a,,L, ɛ,,H, m,,,"),
        ("á a à â ǎ", "a,,H, a,,M, a,,L, a,,HL, a,,LH,"),
        ("a˥˩ i⁵⁵ u", "a,,˥˩, i,,⁵⁵, u,,,"),
        ("a1 i4 ai2 u35 m", "a,,1, i,,4, ai,,2, u,,35, m,,,"),
        ("ma1 ma3 shang4", "ma,,1, ma,,3, shang,,4,"),
        ("ˈaː a tː t ii", "a,1,,long a,0,,short t,,,long t,,, i,0,,long"),
        ('"a: a_H e6 2 S n', "a,1,L,long a,0,H,short e6,0,L,short 2,0,L,short S,,, n,,,"),
        ("ā a ʔ", "a,,,long a,,,short ʔ,,,"),
        ("ã č a ç", "ã,,, č,,, a,,, ç,,,"),
        ("V1 V2 vowel1 1 T3", "V1,,, V2,,, vowel1,,, 1,,, T3,,,"),
    ],
)
def test_labels_come_apart(labels, expected):
    found = [(p.phone, p.stress, p.tone, p.length) for p in label_parts(labels.split())]
    assert " ".join(",".join("" if x is None else str(x) for x in p) for p in found) == expected


def test_one_stray_mark_says_nothing_about_the_other_vowels():
    parts = label_parts(["ˈá", *"ai" * 20])
    assert {(each.stress, each.tone) for each in parts[1:]} == {(None, "")}
