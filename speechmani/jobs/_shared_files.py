"""Making sure that the workers of a cluster can see the corpus and the feature cache."""

from speechmani.base import SpeechmaniError, blind_workers, replacing
from speechmani.corpus import Corpus
from speechmani.features import cache_folder


def require_shared_files(corpus: Corpus) -> None:
    for recording in corpus.recordings[:1] + corpus.recordings[-1:]:
        if blind := blind_workers(recording.path):
            raise SpeechmaniError(
                f"{recording.path}: the worker at {blind[0]} cannot see this file. Put the corpus "
                "on a file system that every worker mounts under the same path."
            )
    # Each machine may have a folder of the cache's name, so only a new file proves it shared.
    cache = cache_folder()
    with replacing(cache / "probe") as probe:
        probe.touch()
        blind = blind_workers(probe)
    (cache / "probe").unlink(missing_ok=True)
    if blind:
        raise SpeechmaniError(
            f"{cache}: the worker at {blind[0]} cannot see the feature cache. Set SPEECHMANI_CACHE "
            "to a folder on a file system that every worker mounts under the same path."
        )
