from ._check import VoiceCount as VoiceCount
from ._check import check_voices as check_voices
from ._diarization import Diarization as Diarization
from ._diarization import find_speakers as find_speakers
from ._segmenter import Segmenter as Segmenter
