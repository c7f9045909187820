"""Labelled speech that nobody spoke: nonsense words from eSpeak NG, and syllables from the tube."""

import ctypes
import ctypes.util
import sys
from functools import cache
from itertools import pairwise

import numpy as np

from speechmani import Segment, tract
from speechmani.corpus import Recording, broad_class, is_one_phone

# Each language's consonants and vowels, in its own spelling. English, Russian, Greek and Hawaiian
# are absent, because the protocols test on them.
_LATIN = "p t k b d g m n l r s f v"
SPELLINGS = {
    "af": (f"{_LATIN} h j w ng sj", "a e i o u aa ee ie oe oo ei ou ui eu ê"),
    "az": (f"{_LATIN} ç c ş z x ğ q y h j", "a e ə ı i o ö u ü"),
    "ca": (f"{_LATIN} ll ny x j tx tg z ss", "a e i o u è é ò ó ai au eu"),
    "cs": (f"{_LATIN} c č š ž z ch h j ř ň ť", "a e i o u á é í ú ou au"),
    "cy": (f"{_LATIN} th dd ll ch ff ng h w si j", "a e i o u w y ae ai aw ei oe ow"),
    "da": (f"{_LATIN} h j ng sj", "a e i o u y æ ø å ej av"),
    "de": (f"{_LATIN} sch ch z w h j ng tsch pf", "a e i o u ä ö ü ei au eu ie ah er"),
    "es": (f"{_LATIN} ch ñ j z rr y ll", "a e i o u ai ei ue ia oi au"),
    "et": (f"{_LATIN} h j š", "a e i o u õ ä ö ü aa ee ii uu ai ei"),
    "eu": (f"{_LATIN} tx tz ts x z ñ j rr", "a e i o u ai au ei"),
    "fi": (f"{_LATIN} h j ng", "a e i o u y ä ö aa ii uu ää ai ei ou au oi"),
    "fr": (f"{_LATIN} ch j z gn y", "a é è i o u ou eu an on in oi e"),
    "ga": (f"{_LATIN} ch bh gh th", "a e i o u á é í ó ú ai ia ua"),
    "hr": (f"{_LATIN} c č ć đ dž š ž z h j lj nj", "a e i o u"),
    "hu": (f"{_LATIN} sz zs cs c gy ty ny h j z", "a á e é i í o ó ö ő u ú ü"),
    "id": (f"{_LATIN} c j ng ny h w y sy z", "a e i o u ai au oi"),
    "is": (f"{_LATIN} þ ð h j hl", "a á e é i í o ó u ú æ ö ei au"),
    "it": (f"{_LATIN} z gn gli sci ci gi qu", "a e i o u è ò ai au"),
    "lb": (f"{_LATIN} sch ch z w h j ng", "a e i o u ä ë é ei au ou ie"),
    "lt": (f"{_LATIN} č š ž z dž j h c", "a e ė i y o u ū ai au ei ie uo"),
    "lv": (f"{_LATIN} č š ž z c ķ ģ ļ ņ j h", "a ā e ē i ī o u ū ai au ei ie"),
    "mi": ("p t k m n ng r w wh h", "a e i o u ā ē ī ō ū"),
    "ms": (f"{_LATIN} c j ng ny h w y sy z", "a e i o u ai au"),
    "mt": (f"{_LATIN} ċ ġ ħ q x ż z w j", "a e i o u ie aj aw"),
    "nb": (f"{_LATIN} h j kj sj ng", "a e i o u y æ ø å ei au øy"),
    "nl": (f"{_LATIN} h j w z ch ng sj", "a e i o u aa ee ie oo oe uu eu ij ou ui"),
    "om": (f"{_LATIN} ch dh ny sh c q x ph h j w y", "a e i o u aa ee ii oo uu"),
    "pl": (f"{_LATIN} sz cz ż dż ś ć ź ń ł j ch z c w", "a e i o u y ą ę"),
    "pt": (f"{_LATIN} ch j lh nh z rr", "a e i o u á é ê ó ô ã ão ei ou ai"),
    "pt-br": (f"{_LATIN} ch j lh nh z rr", "a e i o u á é ê ó ô ã ão ei ou ai"),
    "qu": ("p t k q ch ph th kh qh p' t' k' m n ñ l ll r s h w y", "a i u"),
    "ro": (f"{_LATIN} ș ț j z h ce ge", "a e i o u ă î ea oa ai"),
    "sk": (f"{_LATIN} c č š ž z ch h j ľ ň ď", "a e i o u á é í ú ä ô"),
    "sq": (f"{_LATIN} th dh sh zh ç xh c x q gj nj ll rr h j z", "a e ë i o u y"),
    "sv": (f"{_LATIN} h j sj tj ng", "a e i o u y å ä ö"),
    "sw": (f"{_LATIN} ch j sh th dh gh ny ng' h w y z mb nd", "a e i o u"),
    "tn": ("p t k b d m n l r s f g ph th kh tl ts tsh ng ny w y", "a e i o u ê ô"),
    "tr": (f"{_LATIN} ç c ş z j y h", "a e ı i o ö u ü"),
    "am": ("ብ ት ክ ድ ግ ም ን ል ር ስ ሽ ች ጅ ጥ ቅ ጭ ዝ ፍ ህ", "በ ቱ ኪ ዳ ጌ ሞ ና ላ ሪ ሶ ጣ ቃ ዋ ያ"),
    "ar": ("ب ت ث ج ح خ د ذ ر ز س ش ص ض ط ع غ ف ق ك ل م ن ه و ي", "َ ِ ُ َا ِي ُو"),
    "hi": ("क ख ग घ च छ ज ट ठ ड त थ द ध न प फ ब भ म य र ल व श स ह", "ा ि ी ु ू े ै ो ौ ां अ"),
    "hy": ("պ փ բ տ թ դ կ ք գ ծ ց ճ չ ջ մ ն լ ր ռ ս զ շ ժ խ ղ հ վ յ", "ա ե ը ի ո ու"),
    "ka": ("პ ფ ბ ტ თ დ კ ქ გ ყ წ ც ჭ ჩ ჯ მ ნ ლ რ ს ზ შ ჟ ხ ღ ჰ ვ", "ა ე ი ო უ"),
}
# Those of eSpeak's voices that have no echo, so that a stop's closure is silent.
_VARIANTS = (
    "m1 m3 m4 m5 m6 m7 f1 klatt klatt2 klatt3 klatt4 Andrea Annie anika aunty belinda linda steph "
    "grandma adam david edward iven max paul quincy rob zac Michael Denis"
)
_SYNCHRONOUS, _IPA_EVENTS, _PHONEME_EVENT, _UTF_8, _RATE, _PITCH = 2, 3, 7, 1, 1, 3
_TO_IPA = str.maketrans("`εΦ", "ʼɛɸ", ".")
_VOWEL_LAG_S = 0.02
"""After a nasal or a liquid, eSpeak announces a vowel about this long after it has begun."""


class _Event(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int) for name in ("type", "id", "place", "length", "ms", "sample")),
        ("user_data", ctypes.c_void_p),
        ("phoneme", ctypes.c_char * 8),
    )


_Listener = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.POINTER(_Event)
)


@cache
def _espeak() -> tuple[ctypes.CDLL, int]:
    if (name := ctypes.util.find_library("espeak-ng")) is None:
        sys.exit("This recipe needs eSpeak NG. On Debian, run `apt install espeak-ng`.")
    library = ctypes.CDLL(name)
    return library, library.espeak_Initialize(_SYNCHRONOUS, 0, None, _IPA_EVENTS)


def espeak_speaker(language: str, seconds: float, random: np.random.Generator) -> list[Recording]:
    """Sentences of nonsense words in one language, in a voice drawn at random."""
    library, _ = _espeak()
    if library.espeak_SetVoiceByName(f"{language}+{random.choice(_VARIANTS.split())}".encode()):
        sys.exit(f"This eSpeak NG has no voice for the language {language}.")
    library.espeak_SetParameter(_RATE, int(random.uniform(130, 200)), 0)
    library.espeak_SetParameter(_PITCH, int(random.uniform(30, 80)), 0)
    recordings: list[Recording] = []
    while sum(each.duration_s for each in recordings) < seconds:
        words = (_word(language, random) for _ in range(random.integers(1, 8)))
        said = _say(" ".join(words))
        # eSpeak says a word in English if it cannot read it, and marks that with (en).
        if not any(segment.label.startswith("(") for segment in said.segments):
            recordings.append(said)
    return recordings


def _word(language: str, random: np.random.Generator) -> str:
    consonants, vowels = (letters.split() for letters in SPELLINGS[language])
    letters = []
    for _ in range(random.integers(1, 4)):
        letters += [random.choice(consonants)] * (bool(letters) or random.random() < 0.85)
        letters += [random.choice(vowels)]
        letters += [random.choice(consonants)] * (random.random() < 0.3)
    return "".join(now for before, now in pairwise(["", *letters]) if now != before)


def _say(text: str) -> Recording:
    library, rate = _espeak()
    blocks, starts, symbols = [], [], []

    @_Listener
    def listen(samples: ctypes.Array, count: int, events: ctypes.Array) -> int:
        if count > 0:
            blocks.append(np.ctypeslib.as_array(samples, (count,)).copy())
        for event in events:  # The list has no length, and ends with an event of type 0.
            if event.type == 0:
                break
            if event.type == _PHONEME_EVENT:
                starts.append(event.sample)
                symbols.append(event.phoneme.decode(errors="replace").translate(_TO_IPA))
        return 0

    library.espeak_SetSynthCallback(listen)
    data = text.encode() + b"\0"
    library.espeak_Synth(data, ctypes.c_size_t(len(data)), 0, 1, 0, _UTF_8, None, None)
    samples = np.pad(np.concatenate(blocks), rate // 5)
    segments = _segments(samples, rate, np.array(starts) + rate // 5, symbols)
    return Recording.from_samples(samples, rate, segments=segments)


def _segments(
    samples: np.ndarray, rate: int, starts: np.ndarray, symbols: list[str]
) -> list[Segment]:
    """eSpeak announces a stop at its release, so the silence before that is given to the stop."""
    classes = [broad_class(each) if is_one_phone(each) else None for each in symbols]
    sounding = np.flatnonzero(np.abs(samples) > 30)
    for n in range(1, len(starts)):
        earliest = starts[n - 1]
        if classes[n] in ("stop", "affricate"):
            silent_from = sounding[max(np.searchsorted(sounding, starts[n]) - 1, 0)]
            starts[n] = max(earliest, min(silent_from, starts[n]), starts[n] - rate // 8)
        elif classes[n] == "vowel" and classes[n - 1] in ("nasal", "approximant"):
            starts[n] = max((earliest + starts[n]) // 2, starts[n] - _VOWEL_LAG_S * rate)
    return [
        Segment(start / rate, end / rate, symbol)
        for (start, end), symbol in zip(pairwise(starts), symbols[:-1], strict=True)
        if symbol and end - start > rate // 200
    ]


def tube_speaker(seconds: float, random: np.random.Generator) -> list[Recording]:
    """Words of the few consonants and many vowels that the tube can say, in one voice."""
    voice = str(random.choice(["man", "woman", "child"]))
    f0_hz = random.uniform(90, 150) if voice == "man" else random.uniform(170, 260)
    source = tract.Source(rd=random.uniform(0.7, 2), jitter=0.01, shimmer=0.04, aspiration=0.03)
    recordings: list[Recording] = []
    while sum(each.duration_s for each in recordings) < seconds:
        syllables = random.integers(1, 5)
        onsets = random.choice(list("mnsʃf"), syllables)
        nuclei = random.choice([*"iɪeɛæɑɔoʊuʌɝayøɯə", "aɪ", "aʊ", "eɪ", "oʊ", "ɔɪ"], syllables)
        phones = ["sil", *np.column_stack([onsets, nuclei]).ravel().tolist(), "sil"]
        said = tract.speak(
            phones,
            voice=voice,
            duration_s=random.uniform(0.07, 0.2, len(phones)),
            f0_hz=f0_hz * random.uniform(0.8, 1.2, 3),
            variation=0.1,
            source=source,
            seed=int(random.integers(2**32)),
        )
        recordings.append(
            Recording.from_samples(said.samples, said.sample_rate, segments=said.segments)
        )
    return recordings
