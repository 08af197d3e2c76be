"""Makes models with the outputs and the metadata of Ultralytics's exports."""

import numpy as np
import onnx

make = onnx.helper


def save_model(outputs, classes, size=(640, 640), nodes=(), weights=None, **metadata):
    """The model gives `outputs`, whatever it sees, and then the results of `nodes`."""
    constants = [
        make.make_node("Constant", [], [f"out{i}"], value=onnx.numpy_helper.from_array(array))
        for i, array in enumerate(output.astype("f4") for output in outputs)
    ]
    image = make.make_tensor_value_info("images", 1, [1, 3, *size])
    nodes = [*constants, *nodes]
    results = [make.make_tensor_value_info(node.output[0], 1, None) for node in nodes]
    stored = [onnx.numpy_helper.from_array(array, name) for name, array in (weights or {}).items()]
    graph = make.make_graph(nodes, "constant", [image], results, stored)
    model = make.make_model(graph, ir_version=8, opset_imports=[make.make_opsetid("", 13)])
    metadata.setdefault("names", {number: f"a, {number}" for number in range(classes)})
    make.set_model_props(model, {key: str(value) for key, value in metadata.items()})
    onnx.save(model, "model.onnx")


def on_grid(*proposals, cells=8400):
    output = np.zeros((1, len(proposals[0]), cells))
    output[0, :, : len(proposals)] = np.transpose(proposals)
    return output


def chosen(*rows):
    output = np.zeros((1, 300, len(rows[0])))
    output[0, : len(rows)] = rows
    return output
