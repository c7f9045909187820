"""How well one text agrees with another: the errors of words, characters and tones."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from speechmani.phones.transcribe._letters import is_tone, letters_of, split_tone
from speechmani.phones.transcribe._orthography import words_of


@dataclass(frozen=True)
class TextScores:
    """Edit distances over the reference's length. Case and punctuation are not scored.

    Attributes
    ----------
    word_error_rate
        A word with a wrong tone is wrong.
    character_error_rate
        A character is a letter with its diacritics, a tone's digits, or a space.
    tone_error_rate
        Of the row of tones, in which an unmarked vowel counts as one. NaN if no tone is written.
    """

    utterances: int
    reference_words: int
    word_error_rate: float
    character_error_rate: float
    tone_error_rate: float

    @property
    def rates(self) -> dict[str, float]:
        """The error rates of words, characters and, if any are written, tones."""
        rates = {
            "words": self.word_error_rate,
            "characters": self.character_error_rate,
            "tones": self.tone_error_rate,
        }
        return {name: rate for name, rate in rates.items() if not math.isnan(rate)}


def score_texts(references: Sequence[str], hypotheses: Sequence[str]) -> TextScores:
    """Score each hypothesis against its reference, and pool the counts.

    >>> scores = score_texts(["Bána bo."], ["bana bo"])
    >>> scores.word_error_rate, round(scores.character_error_rate, 2), scores.tone_error_rate
    (0.5, 0.14, 0.3333333333333333)
    """
    said, heard = ([_plain(text) for text in side] for side in (references, hypotheses))
    letters = set(letters_of(" ".join(said)))
    bearers = {bare for bare, tone in map(split_tone, letters) if tone and not is_tone(tone)}
    bearers |= set("aeiou") if bearers else set()

    def tones(text: str) -> list[str]:
        parts = (("", c) if is_tone(c) else split_tone(c) for c in letters_of(text))
        return [tone for bare, tone in parts if bare in bearers or not bare]

    def rate(items: Callable[[str], list[str]]) -> float:
        pairs = [(items(a), items(b)) for a, b in zip(said, heard, strict=True)]
        length = sum(len(reference) for reference, _ in pairs)
        return sum(Levenshtein.distance(*pair) for pair in pairs) / length if length else math.nan

    words = sum(len(text.split()) for text in said)
    return TextScores(len(said), words, rate(str.split), rate(letters_of), rate(tones))


def right_words(reference: Sequence[str], hypothesis: Sequence[str]) -> list[bool]:
    """Which words of the hypothesis an alignment of least edit distance finds in the reference.

    >>> right_words("a b c".split(), "a x C d".split())
    [True, False, True, False]
    """
    said, heard = ([word.lower() for word in side] for side in (reference, hypothesis))
    blocks = Levenshtein.editops(said, heard).as_matching_blocks()
    right = {at for block in blocks for at in range(block.b, block.b + block.size)}
    return [at in right for at in range(len(heard))]


def _plain(text: str) -> str:
    return " ".join(words_of(text)).lower()
