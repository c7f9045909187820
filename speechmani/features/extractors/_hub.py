"""Finding a pretrained encoder's files, in a folder or on the Hugging Face hub."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from urllib.request import getproxies

from speechmani.features._cache import file_digest
from speechmani.features._errors import SetupError

_CONFIG = "config.json"


def model_folder(
    name: str,
    weights: Sequence[str],
    revision: str | None = None,
    sha256: str | None = None,
    *,
    remedy: str = "",
) -> Path:
    """The folder of config.json and of one of the `weights` files, which are downloaded once.

    Weights that do not have the `sha256`, or the one that the hub gave, are downloaded again.
    The `remedy` says how to do without the hub, if the model is not an encoder.
    """
    if Path(name).is_dir():
        return Path(name).resolve()
    import huggingface_hub as hub

    def download(file: str, *, again: bool = False) -> Path:
        return Path(hub.hf_hub_download(name, file, revision=revision, force_download=again))

    def on_disk(file: str) -> Path | None:
        found = [hub.try_to_load_from_cache(name, f, revision=revision) for f in (file, _CONFIG)]
        return Path(str(found[0])) if all(isinstance(path, str) for path in found) else None

    failure = "is not a folder, and could not be downloaded from the Hugging Face hub"
    try:
        # Preferring the copy on disk keeps a field laptop off the network, and its frames stable.
        path = next(filter(None, map(on_disk, weights)), None)
        if path is None:
            download(_CONFIG)
            path = download(
                next((f for f in weights[:-1] if hub.file_exists(name, f)), weights[-1])
            )
        if _is_damaged(path, sha256):
            failure = "its download is damaged, and could not be fetched again"
            file = next(f for f in weights if path.match(f))
            if _is_damaged(path := download(file, again=True), sha256):
                raise OSError("the new copy has the wrong checksum too")
    except Exception as error:  # The hub's client passes on whatever its HTTP library raises.
        remedies = f"{_connection_remedy()} {remedy or _encoder_remedy(weights)}"
        raise SetupError(f"{name}: {failure} ({_cause(error)}). {remedies}") from error
    return path.parent


def weights_digest(path: Path) -> str:
    """Labelling one short sound must not cost a pass over the whole file."""
    status = path.stat()
    return _remembered_digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


@lru_cache(maxsize=4)
def _remembered_digest(path: Path, *stamp: int) -> str:
    return file_digest(path)


def _is_damaged(path: Path, sha256: str | None) -> bool:
    """Where it can, the hub's cache links a large file to a copy that is named by its checksum."""
    expected = sha256 or path.resolve().name
    return bool(re.fullmatch("[0-9a-f]{64}", expected)) and weights_digest(path) != expected


def _cause(error: BaseException) -> str:
    """The hub's client wraps every failure to connect in one that says nothing."""
    error = error.__cause__ or error
    return f"{type(error).__name__}: {first_line(error)}"


def _connection_remedy() -> str:
    has_proxy = not {"https", "all"}.isdisjoint(getproxies())
    return f"Check the connection{', and the proxy that this computer is set to use' * has_proxy}."


def _encoder_remedy(weights: Sequence[str]) -> str:
    return (
        f"Or copy {_CONFIG} and {weights[0]} from the model's page on huggingface.co to a folder, "
        "and give that as --encoder. Or use --features mfcc, which needs no download, but makes "
        "about twice the errors and cannot start from an inventory."
    )
