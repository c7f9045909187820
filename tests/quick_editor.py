"""An editor whose model is cheap, and asking its server without a browser."""

import json
from urllib.request import urlopen

QUICK = {"features": "mfcc", "unlabelled": "ignore", "speaker_count": 1, "jobs": 1}


def ask(editor, name, body=None):
    return json.load(urlopen(f"{editor.address}api/{name}", body and json.dumps(body).encode()))


def finished(editor):
    """The status, once the server has nothing left to do."""
    status = {"busy": True, "revision": -1}
    while status["busy"]:
        status = ask(editor, f"status?recording=&start=0&end=0&after={status['revision']}")
    return status
