"""Options that make the editor's model cheap, for tests of what surrounds it."""

QUICK = {"features": "mfcc", "unlabelled": "ignore", "speaker_count": 1, "jobs": 1}
