"""Opening sound files, those included whose header does not give their length."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import soundfile

UNKNOWN_LENGTH = 2**62

_LENGTH_FRAMES = (b"Xing", b"Info", b"VBRI")
_muting = threading.Lock()


class SoundStream(soundfile.SoundFile):
    """A file that is read onwards from where it is. soundfile would seek after every read.

    That fails at the end of a FLAC file of unknown length, and costs MP3 some of its samples.
    """

    def seekable(self) -> bool:
        return False

    @property
    def can_seek(self) -> bool:
        return super().seekable() and self.frames < UNKNOWN_LENGTH

    def read(self, *arguments: Any, **settings: Any) -> Any:
        with _muted(self.subtype.startswith("MPEG")):
            return super().read(*arguments, **settings)

    def skip(self, count: int) -> None:
        """Go to that sample, from the start of the file."""
        if self.can_seek:
            with _muted(self.subtype.startswith("MPEG")):
                self.seek(count)
            return
        while count > 0 and (done := len(self.read(min(count, 2**19), "int16"))):
            count -= done


@contextmanager
def open_sound(path: Path) -> Iterator[SoundStream]:
    with ExitStack() as stack:
        with _muted(path.suffix.lower() == ".mp3"):
            sound = stack.enter_context(SoundStream(path))
        if sound.format == "MP3" and not _states_length(path):
            # libsndfile stops at a length guessed from the first frame, unless it reads a stream.
            sound = stack.enter_context(
                SoundStream(stack.enter_context(_piped(path)), closefd=False)
            )
        yield sound


def _states_length(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(_tag_bytes(file.read(10)))
        first_frame = file.read(2048)
    return any(name in first_frame for name in _LENGTH_FRAMES)


def _tag_bytes(head: bytes) -> int:
    """The size of an ID3 tag, which is written in four bytes of seven bits."""
    size = sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:10])))
    return 10 + size if head.startswith(b"ID3") else 0


@contextmanager
def _piped(path: Path) -> Iterator[int]:
    reading, writing = os.pipe()

    def feed() -> None:
        # The reader may leave before the end.
        with suppress(OSError), os.fdopen(writing, "wb") as pipe, path.open("rb") as file:
            file.seek(_tag_bytes(file.read(10)))
            shutil.copyfileobj(file, pipe)

    threading.Thread(target=feed, daemon=True).start()
    try:
        yield reading
    finally:
        os.close(reading)


@contextmanager
def _muted(is_mp3: bool) -> Iterator[None]:
    """libmpg123 writes its remarks straight to the terminal, and libsndfile cannot quiet it."""
    with ExitStack() as stack:
        if is_mp3:
            stack.enter_context(_muting)
            stack.callback(os.close, terminal := os.dup(2))
            stack.callback(os.dup2, terminal, 2)
            os.dup2(stack.enter_context(Path(os.devnull).open("wb")).fileno(), 2)
        yield
