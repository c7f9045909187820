"""Finding a pretrained encoder's files, in a folder or on the Hugging Face hub."""

from collections.abc import Sequence
from pathlib import Path

from speechmani.features._errors import SetupError

_CONFIG = "config.json"


def model_folder(name: str, weights: Sequence[str], revision: str | None = None) -> Path:
    """The folder of config.json and of one of the `weights` files, which are downloaded once."""
    if Path(name).is_dir():
        return Path(name).resolve()
    from huggingface_hub import file_exists, hf_hub_download, try_to_load_from_cache

    try:
        # Preferring the copy on disk keeps a field laptop off the network, and its frames stable.
        for file in weights:
            found = [try_to_load_from_cache(name, f, revision=revision) for f in (_CONFIG, file)]
            if all(isinstance(path, str) for path in found):
                return Path(str(found[0])).parent
        file = next((each for each in weights[:-1] if file_exists(name, each)), weights[-1])
        hf_hub_download(name, _CONFIG, revision=revision)
        return Path(hf_hub_download(name, file, revision=revision)).parent
    except Exception as error:  # The hub's client passes on whatever its HTTP library raises.
        raise SetupError(
            f"{name}: is not a folder, and could not be fetched from the Hugging Face hub "
            f"({first_line(error)}). Check the name and the connection, or download the model "
            "elsewhere and give its folder to --encoder."
        ) from error


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
