from . import geometry as geometry
from . import jobs as jobs
from . import learn as learn
from . import tract as tract
from .base import Segment as Segment
from .base import SpeechmaniError as SpeechmaniError
from .base import SpeechmaniWarning as SpeechmaniWarning
from .corpus import Corpus as Corpus
from .corpus import Recording as Recording
from .corpus import read_corpus as read_corpus
from .phones import PhoneLabeller as PhoneLabeller
from .phones import Transcriber as Transcriber

__version__: str
