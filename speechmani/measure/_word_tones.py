"""Tones that the words' spelling marks and the phones' labels leave out, as after `align`."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from speechmani.measure._labels import ACCENTS, MARKED_SHARE, LabelParts, unmarked_tone
from speechmani.measure._tokens import LabelledToken


class _Letter(NamedTuple):
    base: str
    tone: str


def with_word_tones(
    parts: Sequence[LabelParts], tokens: Sequence[LabelledToken]
) -> list[LabelParts]:
    """Give each vowel the tone of its letter, in the words whose letters and vowels pair up."""
    found = list(parts)
    if any(each.tone for each in parts):
        return found
    spelt = {word: _letters(word) for word in {token.word for token in tokens}}
    vowel_letters = {
        *"aeiou",
        *(each.base for word in spelt.values() for each in word if each.tone),
    }
    words = []
    for rows in _rows_by_word(tokens):
        vowels = [row for row in rows if parts[row].kind == "vowel"]
        letters = [each for each in spelt[tokens[rows[0]].word] if each.base in vowel_letters]
        groups = [[letter] for letter in letters]
        if len(groups) != len(vowels):  # A doubled letter may be one long vowel.
            groups = [list(run) for _, run in groupby(letters, key=lambda letter: letter.base)]
        if len(groups) == len(vowels):
            words.append(list(zip(vowels, groups, strict=True)))
    if _marks_tone([[(group[0], parts[row]) for row, group in word] for word in words]):
        pairs = [pair for word in words for pair in word]
        plain = unmarked_tone([letter.tone for _, group in pairs for letter in group])
        for row, group in pairs:
            tones = (tone for tone, _ in groupby(letter.tone or plain for letter in group))
            found[row] = replace(parts[row], tone="".join(tones))
    return found


def _letters(word: str) -> list[_Letter]:
    letters: list[_Letter] = []
    for symbol in unicodedata.normalize("NFD", word.lower()):
        if symbol in ACCENTS and letters:
            letters[-1] = letters[-1]._replace(tone=ACCENTS[symbol])
        elif symbol.isalpha():
            letters.append(_Letter(symbol, ""))
    # An accent makes another letter of most consonants, as in č and ń.
    return [each for each in letters if each.base not in "bcdfghjklmnpqrstvwxz"]


def _rows_by_word(tokens: Sequence[LabelledToken]) -> Iterator[range]:
    first = 0
    for row, token in enumerate(tokens):
        if token.position in ("initial", "only"):
            first = row
        if token.position in ("final", "only") and tokens[first].word == token.word:
            yield range(first, row + 1)


def _marks_tone(words: Sequence[Sequence[tuple[_Letter, LabelParts]]]) -> bool:
    """A stress accent comes once in a word, and one for quality or length changes the phone."""
    accents = [[letter.tone for letter, _ in word if letter.tone] for word in words]
    accented = [each for each in accents if each]
    if sum(map(len, accented)) < max(MARKED_SHARE * sum(map(len, words)), 1):
        return False
    recurs = sum(len(each) > 1 for each in accented) >= MARKED_SHARE * len(accented)
    is_varied = len({tone for each in accented for tone in each}) >= 3
    phones = defaultdict[_Letter, Counter[LabelParts]](Counter)
    for letter, phone in (pair for word in words for pair in word):
        phones[letter][phone] += 1
    usual = {(letter.base, counts.most_common(1)[0][0]) for letter, counts in phones.items()}
    return (recurs or is_varied) and len(usual) == len({letter.base for letter in phones})
