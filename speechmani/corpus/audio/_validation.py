"""Finding out whether an audio file is whole and usable, without holding it in memory."""

import re
import shlex
import struct
from contextlib import suppress
from pathlib import Path

import numpy as np
import soundfile

from speechmani.corpus._problems import FileError, Note
from speechmani.corpus._records import Recording, unfit_for_speech
from speechmani.corpus._text import unreadable
from speechmani.corpus.audio._opening import UNKNOWN_LENGTH, open_sound

READABLE_SUFFIXES = (
    ".wav", ".flac", ".sph", ".nist", ".aiff", ".aif", ".aifc", ".wave", ".bwf", ".rf64", ".w64",
    ".wv1", ".caf", ".au", ".snd", ".ogg", ".oga", ".opus", ".mp3",
)  # fmt: skip
_FOREIGN_FORMATS = {
    ".m4a": "MPEG-4 audio (m4a, AAC)", ".aac": "AAC", ".wma": "Windows Media Audio", ".amr": "AMR",
    ".3gp": "3GP", ".webm": "WebM", ".mp4": "MPEG-4 video", ".mov": "QuickTime video",
    ".shn": "Shorten", ".raw": "headerless raw audio", ".pcm": "headerless raw audio",
}  # fmt: skip
AUDIO_SUFFIXES = (*READABLE_SUFFIXES, *_FOREIGN_FORMATS)
"""In order of preference, where one stem has several files."""

BLOCK_SAMPLES = 2**19
# Programs that stream a WAV file do not know its length, and declare one of these.
_UNKNOWN_SIZES = {0xFFFFFFFF, 0x7FFFFFFF, 0x7FFFF000, 0x80000000}
_IGNORING_LENGTH = "ffmpeg -ignore_length 1 -i"
_CHUNKED = {b"RIFF": "<", b"RIFX": ">", b"FORM": ">"}


def probe(path: Path, name: str, channel: int | None, note: Note) -> Recording:
    """The file as a recording with no labels yet, or a `FileError` with the cause."""
    try:
        if path.exists() and not path.is_file():
            raise FileError(path, "this is not a regular file. Remove it from the corpus.")
        with path.open("rb") as file:
            head = file.read(1024)
    except OSError as error:
        raise unreadable(path, error) from error
    _refuse_foreign(path, head)
    try:
        name.encode()  # results name the file, in UTF-8
        with open_sound(path) as sound:
            _refuse_cut_short(path, head, sound, note)
            _note_undeclared(path, head, sound, note)
            duration_s = _count_samples(path, sound, note) / sound.samplerate
            if fault := unfit_for_speech(duration_s, sound.samplerate):
                raise FileError(path, fault)
            channel = _choose_channel(path, sound.channels, channel, note)
            return Recording(name, path, "", duration_s, sound.samplerate, channel)
    except soundfile.LibsndfileError as error:
        raise damaged(path, error) from error
    except UnicodeError as error:
        raise FileError(path, "its name is not valid Unicode. Rename it.") from error


def damaged(path: Path, error: soundfile.LibsndfileError) -> FileError:
    return FileError(
        path,
        f"it is damaged, truncated or not audio ({error.error_string.rstrip('.')}). Copy it again, "
        f"or try {_conversion(path)}.",
    )


def recording_beside(path: Path) -> Recording | None:
    """The usable audio that shares a label file's folder and stem, if there is any."""
    for suffix in READABLE_SUFFIXES:
        for audio in filter(Path.is_file, map(path.with_suffix, (suffix, suffix.upper()))):
            with suppress(FileError):
                return probe(audio, audio.name, None, lambda _: None)
    return None


def is_mp3(path: Path) -> bool:
    """By content, because MP3 files are often named ``.wav``."""
    with open_sound(path) as sound:
        return sound.subtype.startswith("MPEG")


def _conversion(path: Path, program: str = "ffmpeg -i") -> str:
    """A command to paste, which makes a WAV file that pairs with the same labels."""
    is_wav = path.suffix.lower() == ".wav"
    target = path.with_name(f"{path.stem}{'-converted' * is_wav}.wav")
    command = shlex.join([*program.split(), path.as_posix(), target.as_posix()])
    return f"`{command}`{', then give the result its name' * is_wav}"


def _refuse_foreign(path: Path, head: bytes) -> None:
    if not head:
        raise FileError(path, "the file is empty (0 bytes). Copy it again, or remove it.")
    kind, program, caveat = _FOREIGN_FORMATS.get(path.suffix.lower()), "ffmpeg -i", ""
    if head.startswith(b"NIST_1A") and b"shorten" in head:
        kind, program = "shorten-compressed SPHERE", "sph2pipe -p -f wav"
    elif head[4:8] == b"ftyp":
        kind = kind or _FOREIGN_FORMATS[".m4a"]
    elif kind == _FOREIGN_FORMATS[".raw"]:
        program, caveat = "ffmpeg -f s16le -ar 16000 -ac 1 -i", ", giving its true rate and coding"
    if kind:
        remedy = f"Convert it with {_conversion(path, program)}{caveat}."
        raise FileError(path, f"{kind} cannot be read. {remedy}")


def _refuse_cut_short(path: Path, head: bytes, sound: soundfile.SoundFile, note: Note) -> None:
    if sound.frames == 0:
        if (size := path.stat().st_size) <= len(head):
            raise FileError(path, "it holds no samples, only a header. Copy it again.")
        recovery = _conversion(path, _IGNORING_LENGTH)
        raise FileError(
            path,
            f"its header declares no samples, though the file has {size:,} bytes: the recorder "
            f"may have been cut off. Recover it with {recovery}.",
        )
    # Some recording apps declare a buffer or two more than they go on to write.
    if (share := _share_present(path, head, sound)) < 0.99:
        raise FileError(
            path,
            f"it is truncated: only {int(100 * share)}% of the samples that its header declares "
            f"are there. Copy it again, or keep what is left with {_conversion(path)}.",
        )
    if (missing_s := (1 / share - 1) * sound.frames / sound.samplerate) > 1:
        note(f"it ends {missing_s:.0f} s before its header says. Check that the copy is whole.")


def _note_undeclared(path: Path, head: bytes, sound: soundfile.SoundFile, note: Note) -> None:
    """After the samples come only chunks, each under a name in letters, or a tag."""
    start, declared = _declared_bytes(path, head)
    if head[:4] in _CHUNKED and (spare := path.stat().st_size - start - declared) > 1000:
        with path.open("rb") as file:
            file.seek(start + declared)
            if declared and not re.match(rb"\0?([A-Za-z_][\w ]{3}|ID3|TAG)", file.read(5)):
                seconds = spare / declared * sound.frames / sound.samplerate
                note(
                    f"about {seconds:.1f} s of audio lie past the end that its header declares, "
                    f"and are not read. Recover them with {_conversion(path, _IGNORING_LENGTH)}."
                )


def _share_present(path: Path, head: bytes, sound: soundfile.SoundFile) -> float:
    """libsndfile opens a truncated file without complaint, so we ask the header ourselves."""
    if sound.format == "NIST" and (count := re.search(rb"sample_count -i ([1-9]\d*)", head)):
        # Some SPHERE files count the samples of all channels together.
        is_whole = int(count[1]) == sound.frames * sound.channels
        return 1.0 if is_whole else sound.frames / int(count[1])
    start, declared = _declared_bytes(path, head)
    present = path.stat().st_size - start
    is_whole = declared in _UNKNOWN_SIZES or declared <= present + 100  # some count the header
    return 1.0 if is_whole else present / declared


def _declared_bytes(path: Path, head: bytes) -> tuple[int, int]:
    """Where the samples start and how many bytes the header gives them, or zeros."""
    if head[:4] == b".snd":
        return struct.unpack(">II", head[4:12])
    if head[:4] in (b"riff", b"RF64"):  # Wave64 and RF64 give the whole file's size in 64 bits
        return 0, struct.unpack_from("<Q", head, 16 if head[:4] == b"riff" else 20)[0]
    with path.open("rb") as file:
        file.seek(12)
        while head[:4] in _CHUNKED and len(chunk := file.read(8)) == 8:
            name, size = struct.unpack(f"{_CHUNKED[head[:4]]}4sI", chunk)
            if name in (b"data", b"SSND"):
                return file.tell(), size
            file.seek(size + size % 2, 1)
    return 0, 0


def _count_samples(path: Path, sound: soundfile.SoundFile, note: Note) -> int:
    """Read as little as shows that the samples are there, finite and not all zero."""
    # Only floats can be NaN, and only decoding gives the length of MP3 or of a streamed file.
    read_all = (
        sound.subtype.startswith(("FLOAT", "DOUBLE", "MPEG")) or sound.frames >= UNKNOWN_LENGTH
    )
    count, is_silent, size = 0, True, 2048
    while (read_all or is_silent) and len(block := sound.read(size, dtype="float32")):
        if not np.isfinite(block).all():
            first = count + np.nonzero(~np.isfinite(block))[0][0]
            raise FileError(
                path,
                "it holds samples that are NaN or infinite, first at "
                f"{first / sound.samplerate:.3f} s. Export it again from the program that made it.",
            )
        count, is_silent, size = count + len(block), is_silent and not block.any(), BLOCK_SAMPLES
    if is_silent and count:
        note("it is silent: every sample is zero. Check the recording, or remove it.")
    if read_all or is_silent:
        return count
    if sound.format == "FLAC":  # its header keeps the full length when the file is cut short
        sound.seek(sound.frames - 1)
        sound.read(1)
    return sound.frames


def _choose_channel(path: Path, count: int, channel: int | None, note: Note) -> int | None:
    if count == 1:
        if channel not in (None, 1):
            note(f"it has no channel {channel}, so its only channel is used.")
        return None
    if channel is not None:
        if channel > count:
            raise FileError(path, f"it has {count} channels, not {channel}. Change --channel.")
        return channel
    with open_sound(path) as sound:
        excerpts = [] if sound.can_seek else [sound.read(16 * sound.samplerate)]
        step = max(sound.frames // 16, sound.samplerate)
        for start in range(0, sound.frames * sound.can_seek, step):
            sound.skip(start)
            excerpts.append(sound.read(sound.samplerate))
    samples = np.concatenate(excerpts)
    powers = samples.var(axis=0)
    # Unrelated channels add in power. A sum far below that means that they cancel.
    if samples.sum(axis=1).var() >= 0.25 * powers.sum():
        return None
    loudest = int(powers.argmax()) + 1
    note(
        f"its channels are in opposite phase and would cancel if mixed, so channel {loudest} is "
        "used. --channel chooses another."
    )
    return loudest
