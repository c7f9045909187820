"""What the user gives of the written language: spelling rules, a dictionary, and texts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from speechmani.base import SpeechmaniError, StrPath
from speechmani.corpus import FileError, Speller, quoted, read_dictionary, read_text, some
from speechmani.phones.transcribe._language_model import SPACE, START, LanguageModel
from speechmani.phones.transcribe._letters import count_letters, missing_letters
from speechmani.phones.transcribe._orthography import Orthography, words_of

Line = Sequence[str]

_LIST_SHARE = 0.3
"""Together, the words of lists count for at most this share of the words of running text."""
_LEAST_LIST_WEIGHT = 3000


class Text(NamedTuple):
    name: str
    lines: Sequence[Line]

    @property
    def is_word_list(self) -> bool:
        """A script with no spaces has one long word on a line, and is still running text."""
        singles = sum(len(line) == 1 and len(line[0]) < 15 for line in self.lines)
        return singles > 0.8 * len(self.lines)


@dataclass(frozen=True, eq=False)
class Writing:
    """With no `speller`, the letters are the units. `listed` are the words of a dictionary."""

    speller: Speller | None = None
    texts: Sequence[Text] = ()
    listed: Collection[str] = ()

    @classmethod
    def read(
        cls,
        spelling: StrPath | None = None,
        dictionary: StrPath | None = None,
        texts: Sequence[StrPath] = (),
        phones: Collection[str] = (),
    ) -> Self:
        speller = Speller(spelling, dictionary, phones) if spelling or dictionary else None
        listed = (
            [w for w in read_dictionary(Path(dictionary)) if " " not in w] if dictionary else []
        )
        return cls(speller, [_read(Path(path), speller) for path in texts], listed)

    @property
    def word_count(self) -> int:
        return len(self.listed) + sum(len(line) for text in self.texts for line in text.lines)

    def words(self, text: str) -> list[str]:
        return words_of(text, self.speller)

    def lines(self, transcripts: Sequence[str]) -> list[Line]:
        """All that is written in the language, as lines of words."""
        texts = (line for text in self.texts for line in text.lines)
        return [*map(self.words, transcripts), *texts, *([word] for word in self.listed)]

    def evidence(self, transcripts: Sequence[str]) -> int:
        """About how many words of running text the language model is worth."""
        running = sum(len(n) for text in self.texts if not text.is_word_list for n in text.lines)
        listed = self.word_count - running
        return running + sum(len(self.words(text)) for text in transcripts) + listed // 10

    def language_model(self, transcripts: Sequence[str], orthography: Orthography) -> LanguageModel:
        """A list tells how words are spelt, but not how often they are said."""
        running = [line for text in self.texts if not text.is_word_list for line in text.lines]
        running += map(self.words, transcripts)
        listed = {w for text in self.texts if text.is_word_list for n in text.lines for w in n}
        words = sorted({*listed, *self.listed})
        total = max(_LIST_SHARE * sum(map(len, running)), _LEAST_LIST_WEIGHT)
        lines = [np.array([START, SPACE, *orthography.numbers(line), SPACE]) for line in running]
        lines += [np.array([SPACE, *orthography.word_numbers(word), SPACE]) for word in words]
        weights = [1.0] * len(running) + [min(1.0, total / max(len(words), 1))] * len(words)
        return LanguageModel.of(lines, weights, len(orthography.units))

    def require_enough(self, transcripts: Sequence[str], has_prior: bool) -> None:
        """Refuse what nothing can be learned from, and texts that are spelt in another way."""
        said = [word for text in transcripts for word in self.words(text)]
        if not said and not self.word_count:
            raise SpeechmaniError(
                "There is nothing to learn the spelling from: no transcript was found, and no "
                "--text was given. Put a .txt or ELAN file beside some recordings, or give "
                "--labels a table of `file` and `text`. Or give --text, some text in the language, "
                "with --spelling, rules such as “sh ʃ”."
            )
        if not said and not (self.speller and has_prior):
            raise SpeechmaniError(
                "No transcript was found, so nothing says how the letters sound. Transcribe some "
                "recordings, or add --spelling with a file of rules such as “sh ʃ”, or --spelling "
                "ipa if the letters are IPA's. That also needs a prior and --features whisper."
            )
        for text in self.texts:
            _require_same_letters(text, said, self.speller)


def _read(path: Path, speller: Speller | None) -> Text:
    lines = [words for line in read_text(path).splitlines() if (words := words_of(line, speller))]
    if not lines:
        raise FileError(path, "it has no words. Give --text plain text in the language.")
    return Text(path.name, lines)


def _require_same_letters(text: Text, said: Sequence[str], speller: Speller | None) -> None:
    words = [word.lower() for line in text.lines for word in line]
    own, theirs = count_letters(words), count_letters(word.lower() for word in said)
    causes = {
        "It has {}, which the transcripts never use.": missing_letters(own, theirs),
        "The transcripts have {}, which it never uses.": missing_letters(theirs, own),
    }
    if speller and not said:
        spelt = (w for w in words if any(each.variants for each in speller.words(w)))
        known = count_letters(spelt)
        causes["It has {}, which the rules or the dictionary cannot spell."] = (
            missing_letters(own, known) if known else list(own)
        )
    if found := [cause.format(_listed(letters)) for cause, letters in causes.items() if letters]:
        advice = "Respell it, or leave it out. If it looks right, save it as UTF-8."
        raise FileError(
            Path(text.name), " ".join(["this text is in another spelling.", *found, advice])
        )


def _listed(letters: Sequence[str]) -> str:
    shown = (f"◌{each}" if "\u0300" <= each <= "\u036f" else each for each in letters)
    return some(map(quoted, shown), 12)
