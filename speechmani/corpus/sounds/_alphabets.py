"""The sound of a label: IPA as it stands, and ARPAbet, TIMIT, X-SAMPA and pinyin as IPA."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from speechmani.base import SpeechmaniError
from speechmani.corpus._labels import is_silence
from speechmani.corpus.sounds._ipa import Articulation, Vowel, articulations


def _pairs(text: str) -> dict[str, str]:
    words = text.split()
    return dict(zip(words[::2], words[1::2], strict=True))


# TIMIT's symbols extend the ARPAbet, so one table serves both.
_ARPABET = _pairs(r"""
    aa ɑ  ae æ  ah ʌ  ao ɔ  aw aʊ  ax ə  ax-h ə̥  axr ɚ  ay aɪ  eh ɛ  er ɝ  ey eɪ  ih ɪ  ix ɨ  iy i
    ow oʊ  oy ɔɪ  uh ʊ  uw u  ux ʉ  ah0 ə  er0 ɚ
    b b  ch t͡ʃ  d d  dh ð  dx ɾ  el l̩  em m̩  en n̩  eng ŋ̍  f f  g ɡ  hh h  hv ɦ  jh d͡ʒ  k k  l l
    m m  n n  ng ŋ  nx ɾ̃  p p  q ʔ  r ɹ  s s  sh ʃ  t t  th θ  v v  w w  wh ʍ  y j  z z  zh ʒ
    bcl b̚  dcl d̚  gcl ɡ̚  kcl k̚  pcl p̚  tcl t̚
""")
_X_SAMPA = _pairs(r"""
    A ɑ  B β  C ç  D ð  E ɛ  F ɱ  G ɣ  H ɥ  I ɪ  J ɲ  K ɬ  L ʎ  M ɯ  N ŋ  O ɔ  P ʋ  Q ɒ  R ʁ  S ʃ
    T θ  U ʊ  V ʌ  W ʍ  X χ  Y ʏ  Z ʒ  @ ə  { æ  } ʉ  1 ɨ  2 ø  3 ɜ  4 ɾ  5 ɫ  6 ɐ  7 ɤ  8 ɵ  9 œ
    & ɶ  ? ʔ  g ɡ  B\ ʙ  G\ ɢ  H\ ʜ  I\ ᵻ  J\ ɟ  K\ ɮ  L\ ʟ  M\ ɰ  N\ ɴ  O\ ʘ  R\ ʀ  U\ ᵿ  X\ ħ
    h\ ɦ  j\ ʝ  l\ ɺ  p\ ɸ  r\ ɹ  s\ ɕ  v\ ʋ  x\ ɧ  z\ ʑ  @\ ɘ  3\ ɞ  ?\ ʕ  <\ ʢ  >\ ʡ  !\ ǃ
    |\ ǀ  |\|\ ǁ  =\ ǂ  d` ɖ  l` ɭ  n` ɳ  r` ɽ  r\` ɻ  s` ʂ  t` ʈ  z` ʐ  ` ˞
    b_< ɓ  d_< ɗ  g_< ɠ  J\_< ʄ  G\_< ʛ  : ː  :\ ˑ  ' ʲ  _j ʲ  _h ʰ  _w ʷ  _G ˠ  _?\ ˤ  _> ʼ
    _n ⁿ  _l ˡ  " ˈ  % ˌ  ^ ꜛ  ! ꜜ  _! ꜜ  -\ ‿  _' ʲ  _1 ¹  _2 ²  _3 ³  _4 ⁴  _5 ⁵  _6 ⁶
""") | {
    "~": "\u0303", "_~": "\u0303", "=": "\u0329", "_=": "\u0329", "_0": "\u0325", "_v": "\u032c",
    "_t": "\u0324", "_k": "\u0330", "_d": "\u032a", "_a": "\u033a", "_m": "\u033b", "_^": "\u032f",
    "_+": "\u031f", "_-": "\u0320", "_r": "\u031d", "_o": "\u031e", '_"': "\u0308", "_}": "\u031a",
    "_A": "\u0318", "_q": "\u0319", "_e": "\u0334", "_X": "\u0306", "_N": "\u033c",
    "_O": "\u0339", "_c": "\u031c", "_x": "\u033d", "_T": "\u030b", "_H": "\u0301", "_M": "\u0304",
    "_L": "\u0300", "_B": "\u030f", "_R": "\u030c", "_/": "\u030c", "_F": "\u0302", "_\\": "\u0302",
    "_H_T": "\u1dc4", "_B_L": "\u1dc5", "_R_F": "\u1dc8", "_": "\u0361",
}  # fmt: skip
# A stop carries no tone and no mark of a vowel, so there the underscore ties two letters.
_X_SAMPA_TIE = re.compile(r"(?<=[pbtdkgq])_(?=[BRTXx])|(?<=b)_(?=v)|(?<=N)_(?=m)")
_PINYIN = _pairs("""
    b p  p pʰ  m m  f f  d t  t tʰ  n n  l l  g k  k kʰ  h x  j t͡ɕ  q t͡ɕʰ  x ɕ  zh ʈ͡ʂ  ch ʈ͡ʂʰ
    sh ʂ  r ɻ  z t͡s  c t͡sʰ  s s  y j  w w  ng ŋ  a a  o o  e ɤ  i i  u u  v y  ü y  er ɚ  ai aɪ
    ei eɪ  ao aʊ  ou oʊ  ia ia  ie iɛ  iao iaʊ  iu ioʊ  ua ua  uo uo  uai uaɪ  ui ueɪ  ue yɛ  ve yɛ
    üe yɛ  an an  en ən  in in  un uən  vn yn  ün yn  ian iɛn  uan uan  van yɛn  üan yɛn  ang aŋ
    eng əŋ  ing iŋ  ong ʊŋ  iang iaŋ  iong iʊŋ  uang uaŋ  ii ɨ  iii ɨ  iou ioʊ  uei ueɪ  uen uən
""")
_X_SAMPA_SYMBOL = re.compile("|".join(map(re.escape, sorted(_X_SAMPA, key=len, reverse=True))))
_LABIAL_VELARS = ("kp", "ɡb", "ŋm")
_ONLY_IN_TIMIT = {"dx", "bcl", "dcl", "gcl", "kcl", "pcl", "tcl"}
_MOST_LETTERS = 3


def ipa_of(labels: Iterable[str]) -> dict[str, str]:
    """The IPA of each label whose sound is known. Silences and other labels are left out.

    The labels are read together, in the alphabet that explains the most of them, because "y" is
    a vowel in IPA and a glide in ARPAbet.

    >>> ipa_of(["y", "ʃ", "sil", "T3"]), ipa_of(["Y", "SH", "AH0"]), ipa_of(["a:", "S", "n"])
    ({'y': 'y', 'ʃ': 'ʃ'}, {'Y': 'j', 'SH': 'ʃ', 'AH0': 'ə'}, {'a:': 'aː', 'S': 'ʃ', 'n': 'n'})
    >>> ipa_of(["1", "2", "3", "4"]), ipa_of(["H", "L"])
    ({}, {})
    """
    spoken = [label for label in dict.fromkeys(labels) if not is_silence(label)]
    as_ipa = {label: label for label in spoken if is_one_phone(label)}
    return max(_as_arpabet(spoken), _as_pinyin(spoken), as_ipa, _as_x_sampa(spoken), key=len)


def marks_closures(labels: Iterable[str]) -> bool:
    """Whether these are TIMIT's symbols, in which "p" is the release alone.

    Its closure is "pcl", or else silence, as in the usual folding to 39 phones.

    >>> marks_closures(["p", "dx", "iy"]), marks_closures(["p", "t", "iy"])
    (True, False)
    """
    return not _ONLY_IN_TIMIT.isdisjoint(label.lower() for label in labels)


def _as_arpabet(labels: list[str]) -> dict[str, str]:
    sounds = {}
    for label in labels:
        name = label.lower()
        if sound := _ARPABET.get(name) or _ARPABET.get(re.sub(r"(?<=^[aeiou].)[012]$", "", name)):
            sounds[label] = sound
    # Its consonants are mostly plain letters, so it is known by its vowels, which never are.
    vowels = [label for label in labels if label[0] in "aeiouAEIOU"]
    is_known = 2 * sum(label in sounds for label in vowels) > len(vowels)
    return sounds if is_known and set("aiu").isdisjoint(v.rstrip("012345") for v in vowels) else {}


def _as_pinyin(labels: list[str]) -> dict[str, str]:
    """Initials and finals. It is known by finals that end in a nasal, or by q or x beside zh."""
    names = {label: label.lower().rstrip("012345") for label in labels}
    sounds = {label: _PINYIN[name] for label, name in names.items() if name in _PINYIN}
    known = {names[label] for label in sounds}
    is_telling = known & {"ang", "eng", "ing", "ong", "ian", "uan", "an"} or (
        known & {"zh", "ao", "er"} and known & {"q", "x"}
    )
    return sounds if is_telling and len(sounds) >= 0.9 * len(labels) else {}


def _as_x_sampa(labels: list[str]) -> dict[str, str]:
    if not all(label.isascii() for label in labels):
        return {}
    spelt = {
        label: _X_SAMPA_SYMBOL.sub(
            lambda found: _X_SAMPA[found[0]], _X_SAMPA_TIE.sub("\u0361", label)
        )
        for label in labels
        if not re.fullmatch(r"[a-z]+[1-5]", label)  # a tone's number
    }
    sounds = {n: unicodedata.normalize("NFC", ipa) for n, ipa in spelt.items() if is_one_phone(ipa)}
    # Every digit and capital is a symbol, but no language is written with those alone.
    plain = sum(label[0].islower() for label in sounds)
    return sounds if 3 * plain >= len(labels) else {}


def is_one_phone(text: str) -> bool:
    """Whether the text is IPA for one phone: a letter, or a diphthong, affricate or the like.

    >>> [is_one_phone(text) for text in ("kʷʰ", "ai", "ts", "mb", "tt", "sh", "ng", "ka", "T")]
    [True, True, True, True, True, False, False, False, False]
    """
    try:
        letters = articulations(text)
    except SpeechmaniError:
        return False
    if len(letters) > _MOST_LETTERS or text == "ng" or " " in text:
        return False
    is_tied = "\u0361" in text or "\u035c" in text
    return is_tied or all(_can_join(*pair) for pair in pairwise(letters))


def _can_join(first: Articulation, second: Articulation) -> bool:
    """Whether two letters without a tie bar are commonly written for one phone."""
    if first.letter == second.letter:
        return True
    if isinstance(first, Vowel) or isinstance(second, Vowel):
        return all(isinstance(each, Vowel) or each.letter in "jwɥɹ" for each in (first, second))
    if second.letter in "wj":
        return True
    if second.letter == "h":  # "sh", "th" and "ch" are spellings
        return False
    if "click" in (first.manner, second.manner) or first.letter + second.letter in _LABIAL_VELARS:
        return True
    if first.manner == "nasal":
        return second.manner in ("plosive", "fricative")
    return first.manner == "plosive" and "fricative" in second.manner
