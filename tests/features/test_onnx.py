import numpy as np
import pytest

from speechmani.features import _onnx


@pytest.mark.parametrize("is_widened", [False, True])
def test_products_at_the_ends_of_the_8_bit_range_are_exact(monkeypatch, is_widened):
    if is_widened:
        monkeypatch.setattr(_onnx, "_products_overflow", lambda: True)
    random = np.random.default_rng(0)
    frames = random.choice([0, 255], (40, 512)).astype(np.float32)
    matrix = random.choice([-127, 127], (512, 96)).astype(np.int8)
    graph = _onnx.OnnxGraph({"frames": [None, 512]})
    product = graph("DynamicQuantizeMatMul", "frames", matrix, np.ones(96, np.float32))
    [found] = graph.session(product).run(None, {"frames": frames})
    assert np.array_equal(found, frames.astype(int) @ matrix)
