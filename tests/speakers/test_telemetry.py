"""ONNX Runtime reports to its makers unless it is told not to before it is imported."""

import os
import subprocess
import sys

import pytest

from speechmani import SpeechmaniError
from speechmani.speakers._segmenter import Segmenter


@pytest.mark.skipif(sys.platform != "linux", reason="the identifier's place is known for Linux")
def test_running_the_segmenter_stores_no_identifier_of_the_computer(tmp_path):
    try:
        weights = Segmenter.find().weights
    except SpeechmaniError as error:
        pytest.skip(str(error))
    script = (
        "import sys, pathlib, numpy; from speechmani.speakers._segmenter import Segmenter; "
        "Segmenter(pathlib.Path(sys.argv[1]), '')(numpy.zeros(8000))"
    )
    places = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "ORT_DISABLE_TELEMETRY": ""}
    subprocess.run([sys.executable, "-c", script, weights], env=os.environ | places, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))
