"""The keys that it takes to type a text, or to correct a draft of it in the editor.

The typist makes no slips and always sees the shortest way. A letter is one key, and a tone mark is
one more. Ctrl with an arrow or with Backspace is one key, and acts on a whole word.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from speechmani.editor import Offer

Offers = Callable[[str, str], Sequence[Offer]]
"""What one key can take, given the word before and the word at the caret."""

_MOST_WORDS_AT_ONCE = 3


def typed(text: str) -> int:
    return len(unicodedata.normalize("NFD", text))


def completed(words: Sequence[str], previous: str, offers: Offers) -> int:
    """Typing with offered words."""
    pairs = zip([previous, *words], words, strict=False)
    return len(words) - 1 + sum(_finished("", word, before, offers) for before, word in pairs)


def corrected(draft: Sequence[str], truth: Sequence[str], caret: int, offers: Offers) -> int:
    """The caret starts at the end of word number `caret`. Enter is not counted."""
    if list(draft) == list(truth):
        return 0
    anew = bool(draft) + completed(truth, "", offers)  # Ctrl+A first
    first = Prefix.similarity(draft, truth)
    same_ending = Postfix.similarity(draft[first:], truth[first:])
    draft_end, truth_end = len(draft) - same_ending, len(truth) - same_ending

    @cache
    def from_words(at: int, true_at: int, caret: int) -> int:
        """The words before these are right. The caret jumps to the end of each wrong part."""
        if (at, true_at) == (draft_end, truth_end):
            return 0
        ways, previous = [], truth[true_at - 1] if true_at else ""
        for count, true_count in product(range(_MOST_WORDS_AT_ONCE + 1), repeat=2):
            stop, true_stop = at + count, true_at + true_count
            if not count + true_count or stop > draft_end or true_stop > truth_end:
                continue
            wrong, right = draft[at:stop], truth[true_at:true_stop]
            if list(wrong) == list(right):
                ways.append(from_words(stop, true_stop, caret))
                continue
            jumps = min(abs(stop - 1 - caret), 1 + true_at + count, 1 + len(draft) - stop)
            ways.append(
                jumps
                + _retyped(wrong, right, previous, offers)
                + from_words(stop, true_stop, stop - 1)
            )
            if _is_offered(wrong, right, previous, offers):  # The caret then goes on by itself.
                ways.append(jumps + 1 + from_words(stop, true_stop, min(stop, len(draft) - 1)))
        return min(ways)

    return min(anew, from_words(first, first, caret))


def _is_offered(wrong: Sequence[str], right: Sequence[str], previous: str, offers: Offers) -> bool:
    if len(wrong) not in (1, 2):
        return False
    return Offer(" ".join(right), len(wrong) == 2) in offers([previous, *wrong][-2], wrong[-1])


def _retyped(wrong: Sequence[str], right: Sequence[str], previous: str, offers: Offers) -> int:
    """The caret is at the end of the wrong words, and ends at the end of the right ones."""
    if not right:
        return len(wrong) + 1
    ways = [max(len(wrong), 1) + completed(right, previous, offers)]
    if wrong:
        ways.append(_by_letter(_letters(" ".join(wrong)), _letters(" ".join(right))))
    if len(wrong) == len(right) == 1:
        letters = _letters(wrong[0])
        same = Prefix.similarity(letters, _letters(right[0]))
        ways += (
            len(letters) - kept + _finished("".join(letters[:kept]), right[0], previous, offers)
            for kept in {same, len(letters) - 1, len(letters)} - {0}
        )
    return min(ways)


def _finished(start: str, word: str, previous: str, offers: Offers) -> int:
    """Type on from the `start`, without marks, until the word is offered. Or type all of it."""
    rest = _letters(word)[len(_letters(start)) :]
    plain = "".join(unicodedata.normalize("NFD", letter)[0] for letter in rest)
    whole = typed(word) - typed(start) if start + "".join(rest) == word else typed(word) + 1
    lengths = range(0 if start else 1, min(len(plain), whole - 2) + 1)
    return next(
        (n + 1 for n in lengths if Offer(word) in offers(previous, start + plain[:n])), whole
    )


def _by_letter(wrong: Sequence[str], right: Sequence[str]) -> int:
    """Step left to the first change with the arrow key, and mend each letter on the way back."""
    steps = Levenshtein.editops(wrong, right)
    keys = sum(
        (step.tag != "insert") + (typed(right[step.dest_pos]) if step.tag != "delete" else 0)
        for step in steps
    )
    first, last = (step.src_pos + (step.tag != "insert") for step in (steps[0], steps[-1]))
    rest = wrong[last:]
    return keys + len(wrong) - first + last - first + (rest.count(" ") + 1 if rest else 0)


def _letters(text: str) -> list[str]:
    return re.findall(".[\u0300-\u036f]*", text)
