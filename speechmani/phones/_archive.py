"""The container of models and priors: a zip of NumPy arrays and one JSON header, with no pickle."""

import json
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np

from speechmani.base import SpeechmaniError, replacing

Stored = TypeVar("Stored")

MOST_BYTES = 1_000_000_000

# A damaged zip may claim any method or a password, and an array's header any size.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    MemoryError,
    RuntimeError,
    msgspec.ValidationError,
)


@dataclass(frozen=True)
class Archive(Generic[Stored]):
    """A `kind` of file, the `command` that makes it, and how to `unpack` its header and arrays."""

    kind: str
    command: str
    version: int
    unpack: Callable[[dict[str, Any], dict[str, np.ndarray]], Stored]

    def write(self, path: Path, header: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
        self.refuse_to_replace_other_files(path)
        text = json.dumps({"format": f"speechmani {self.kind}", "version": self.version, **header})
        with replacing(path) as scratch, scratch.open("wb") as file:
            np.savez_compressed(file, header=np.frombuffer(text.encode(), np.uint8), **arrays)

    def refuse_to_replace_other_files(self, path: Path) -> None:
        """A slip of the hand must not turn a recording or a table of labels into a model."""
        if path.is_file() and path.stat().st_size:
            try:
                self.read(path)
            except SpeechmaniError as error:
                raise SpeechmaniError(
                    f"{path}: this file is not a {self.kind} that we can read, so it will not be "
                    "replaced. Choose another name, or delete it first."
                ) from error

    def read(self, path: Path) -> Stored:
        remedy = f"Give a file that `speechmani {self.command}` wrote."
        try:
            with path.open("rb") as file:
                if sum(each.file_size for each in zipfile.ZipFile(file).infolist()) > MOST_BYTES:
                    raise SpeechmaniError(
                        f"{path}: it is too large: the limit for a {self.kind} is 1 GB unpacked. "
                        + remedy
                    )
                arrays = dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
            header = json.loads(bytes(arrays.pop("header")))
            if header["format"] != f"speechmani {self.kind}":
                raise ValueError(header["format"])
            if header["version"] > self.version:
                raise SpeechmaniError(
                    f"{path}: the {self.kind} has format version {header['version']}, and this "
                    f"speechmani reads up to {self.version}. Upgrade speechmani."
                )
            if not all(np.isfinite(array).all() for array in arrays.values()):
                raise ValueError("a weight is not a number")
            return self.unpack(header, arrays)
        except SpeechmaniError:
            raise
        except OSError as error:
            raise SpeechmaniError(
                f"{path}: cannot read the {self.kind} ({error.strerror or error}). Check the path."
            ) from error
        except _DAMAGE as error:
            raise SpeechmaniError(
                f"{path}: this is not a speechmani {self.kind}, or it is damaged. {remedy}"
            ) from error
