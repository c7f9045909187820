from speechmani.base import SpeechmaniError


class SetupError(SpeechmaniError):
    """A fault of the cache or the encoder, which skipping a recording would not cure."""
