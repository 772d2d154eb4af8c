"""Runs an LSTM and a convolution twice each on ONNX Runtime's CUDA provider."""

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

STEPS = 2


def run(operator, input_shape, weight_shapes, **attributes):
    weights = [
        numpy_helper.from_array(np.ones(shape, np.float32), name)
        for name, shape in weight_shapes.items()
    ]
    graph = helper.make_graph(
        [helper.make_node(operator, ["x", *weight_shapes], ["y"], **attributes)],
        operator,
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, input_shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        weights,
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CUDAExecutionProvider"]
    )
    for _ in range(STEPS):
        session.run(None, {"x": np.ones(input_shape, np.float32)})


run("LSTM", [50, 8, 40], {"w": [1, 4 * 96, 40], "r": [1, 4 * 96, 96]}, hidden_size=96)
run("Conv", [4, 3, 32, 32], {"w": [16, 3, 3, 3]}, pads=[1, 1, 1, 1])
print("finished")
