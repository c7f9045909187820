"""Running a network on ONNX Runtime, and describing one to it."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

# The operators that ONNX Runtime has beyond the standard's.
_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention"}
_OPSETS = {"": 17, _RUNTIME_DOMAIN: 1}


def onnx_session(model: Path | bytes, *, widened: bool = False) -> Any:
    """An `InferenceSession` that computes on the thread that calls it. Threads may share it.

    If `widened`, its 8-bit products cannot overflow, but take three times as long.
    """
    # Otherwise the import alone stores an identifier of this computer, and reports to Microsoft.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Our own workers share out the cores.
    options.add_session_config_entry("session.x64quantprecision", str(int(widened)))
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


class OnnxGraph:
    """A network of float32 inputs, built one operator at a time. A value is known by its name."""

    def __init__(self, input_shapes: Mapping[str, list[int | None]]) -> None:
        from onnx import TensorProto, helper

        inputs = [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
            for name, shape in input_shapes.items()
        ]
        self._graph = helper.make_graph([], "network", inputs, [])

    def __call__(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        """Apply an operator that has one output. An input that is left out is an empty name."""
        return self.several(1, operator, *inputs, **attributes)[0]

    def several(
        self, count: int, operator: str, *inputs: str | np.ndarray, **attributes: Any
    ) -> list[str]:
        from onnx import helper

        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        outputs = [f"value{len(self._graph.node)}_{number}" for number in range(count)]
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        node = helper.make_node(operator, names, outputs, domain=domain, **attributes)
        self._graph.node.append(node)
        return outputs

    def session(self, output: str) -> Any:
        return onnx_session(self.serialised(output), widened=_products_overflow())

    def serialised(self, output: str) -> bytes:
        from onnx import TensorProto, helper

        self._graph.output.append(helper.make_tensor_value_info(output, TensorProto.FLOAT, None))
        opsets = [helper.make_opsetid(*each) for each in _OPSETS.items()]
        model = helper.make_model(self._graph, opset_imports=opsets, ir_version=8)
        serialised: bytes = model.SerializeToString()
        return serialised

    def _constant(self, array: np.ndarray) -> str:
        from onnx import numpy_helper

        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name


@cache
def _products_overflow() -> bool:
    """Whether the quick 8-bit products are wrong here, as they are with AVX2 but no VNNI."""
    graph, ones = OnnxGraph({"ones": [64, 64]}), np.ones((64, 64), np.float32)
    product = graph("DynamicQuantizeMatMul", "ones", np.full((64, 64), 127, np.int8), ones[0])
    [found] = onnx_session(graph.serialised(product)).run(None, {"ones": ones})
    return not np.allclose(found, 64 * 127)
