"""The little that all packages share. Importing it loads no numerical library."""

from speechmani.base._compiling import compiled
from speechmani.base._errors import SpeechmaniError, SpeechmaniWarning, warn
from speechmani.base._files import replacing, staged_folder
from speechmani.base._progress import report_progress, step, track
from speechmani.base._rows import Rows, blocks
from speechmani.base._segment import PAUSE, UNKNOWN, Segment
from speechmani.base._threads import MOST_THREADS_UNASKED
from speechmani.base._wording import counted, duration, percent
from speechmani.base._workers import blind_workers, map_workers, use_workers

__all__ = [
    "MOST_THREADS_UNASKED",
    "PAUSE",
    "UNKNOWN",
    "Rows",
    "Segment",
    "SpeechmaniError",
    "SpeechmaniWarning",
    "blind_workers",
    "blocks",
    "compiled",
    "counted",
    "duration",
    "map_workers",
    "percent",
    "replacing",
    "report_progress",
    "staged_folder",
    "step",
    "track",
    "use_workers",
    "warn",
]
