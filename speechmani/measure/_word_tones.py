"""Tones that the words' spelling marks and the phones' labels leave out, as after `align`."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from speechmani.measure._labels import ACCENTS, MARKED_SHARE, LabelParts, unmarked_tone
from speechmani.measure._tokens import LabelledToken

_LEAST_EXPLAINED, _PLAINLY_EXPLAINED = 0.03, 0.4
_LUCKY_TOKENS = 3
"""By chance, groups seldom explain more of the variance than this many tokens hold."""


class _Letter(NamedTuple):
    base: str
    tone: str


def with_word_tones(
    parts: Sequence[LabelParts], tokens: Sequence[LabelledToken], semitones: np.ndarray
) -> list[LabelParts]:
    """Give each vowel the tone of its letter, in the words whose letters and vowels pair up.

    `semitones` is the pitch at a few times in each token.
    """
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
    pairs = [pair for word in words for pair in word]
    single = {row: group[0].tone for row, group in pairs if len(group) == 1}
    lengths = np.log([tokens[row].segment.duration_s + 1e-3 for row in single])[:, None]
    if _marks_tone([[(group[0], parts[row]) for row, group in word] for word in words]) and (
        _sound_like_tones(np.array(list(single.values())), semitones[list(single)], lengths)
    ):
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


def _sound_like_tones(accents: np.ndarray, semitones: np.ndarray, lengths: np.ndarray) -> bool:
    """Rules may drop an accent that marks length, as in Czech, and then only the sound can tell.

    Tones differ in length too, but they say more about the pitch, or else a great deal.
    """
    of_length = np.clip(_explained(lengths, accents), _LEAST_EXPLAINED, _PLAINLY_EXPLAINED)
    luck = _LUCKY_TOKENS / max(len(accents), 1)
    return bool(_explained(semitones, accents) > max(of_length, luck))


def _explained(values: np.ndarray, groups: np.ndarray) -> float:
    """The share of the rows' variance that their groups explain, less what chance would."""
    is_known = ~np.isnan(values).any(axis=-1)
    values, groups = values[is_known], groups[is_known]
    members = [values[groups == group] for group in np.unique(groups)]
    if len(values) <= len(members) or not np.ptp(values, axis=0).any():
        return 0.0
    within = sum(len(each) * each.var(axis=0).sum() for each in members)
    return float(1 - within / (len(values) - len(members)) / values.var(axis=0, ddof=1).sum())
