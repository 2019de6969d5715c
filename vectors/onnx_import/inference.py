"""Output shapes of nodes that have no case, and the values of shape arithmetic."""

import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper, shape_inference

from .converters import declining_malformed
from .layer import Layer
from .tensor import Array, Declined, Tensor

MOST_SHAPE_VALUES = 64
ARITHMETIC: dict[str, Callable[[Array, Array], Any]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mul": operator.mul,
    "Div": lambda a, b: np.trunc(a / b),
}
KEEPING_VALUES = ("Cast", "Identity", "Reshape", "Squeeze", "Unsqueeze")
# ONNX 1.12 does not know these, whose output is like their first input.
KEEPING_SHAPE = ("Gelu", "GroupNormalization", "Mish", "RMSNormalization", "RotaryEmbedding",
                 "Swish")


def declared_tensor(info: ValueInfoProto) -> Tensor | None:
    """None unless the type and every size are given."""
    declared = info.type.tensor_type
    sizes = [size.dim_value if size.HasField("dim_value") else -1 for size in declared.shape.dim]
    if not declared.HasField("shape") or min(sizes, default=0) < 0:
        return None
    return Tensor(declared.elem_type, tuple(sizes))


def infer_outputs(node: NodeProto, layer: Layer) -> dict[str, Tensor]:
    """Asks ONNX about one node, so that one that it does not know spoils no other."""
    if layer.op in KEEPING_SHAPE:
        return {node.output[0]: layer.input().like(layer.input().shape)}
    graph = helper.make_graph([node], "node", [], [])
    if layer.op.startswith("Reduce") and layer.opset >= 18 and layer.optional(1):
        # Until opset 18, which ONNX 1.12 predates, the axes were an attribute.
        axes = layer.integers(1, "axes")
        if axes and layer.op != "ReduceSum":
            graph.node[0].attribute.append(helper.make_attribute("axes", axes))
            del graph.node[0].input[1:]
    for name, tensor in dict(zip(node.input, layer.inputs)).items():
        if tensor is not None:
            graph.input.append(helper.make_tensor_value_info(name, tensor.element, tensor.shape))
            if (tensor.values is not None and tensor.values.size <= MOST_SHAPE_VALUES
                    and tensor.element != TensorProto.BFLOAT16):
                graph.initializer.append(numpy_helper.from_array(tensor.values, name))
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", min(layer.opset, 17))])
    try:
        inferred = shape_inference.infer_shapes(model).graph.value_info
    except (RuntimeError, shape_inference.InferenceError):
        return {}
    return {info.name: tensor for info in inferred if (tensor := declared_tensor(info))}


def compute(layer: Layer) -> Array | None:
    if layer.op == "Shape":
        return np.array(layer.input().shape[layer.attributes.get("start"):
                                            layer.attributes.get("end")])
    values = [tensor.values for tensor in layer.inputs if tensor and tensor.values is not None]
    if len(values) != len(layer.inputs):
        return None
    if layer.op in KEEPING_VALUES:
        return values[0]
    if layer.op in ARITHMETIC:
        return np.asarray(ARITHMETIC[layer.op](*values))
    if layer.op == "Concat":
        return np.concatenate(values, layer.attributes["axis"])
    if layer.op == "Gather":
        return np.asarray(np.take(values[0], values[1], layer.attributes.get("axis", 0)))
    if layer.op == "Slice" and values[0].ndim == 1:
        (start,), (end,) = layer.integers(1, "starts"), layer.integers(2, "ends")
        return np.asarray(values[0][start:end:(layer.integers(4, "steps") or [1])[0]])
    return None


def with_known_values(layer: Layer, output: Tensor) -> Tensor:
    """Exporters often compute the target of a Reshape from shapes, and share a constant through
    Identity nodes."""
    if layer.op == "Identity":
        return layer.input()
    if output.element == TensorProto.INT64 and len(output.shape) <= 1:
        with suppress(Declined), declining_malformed(), np.errstate(all="raise"):
            values = compute(layer)
            if values is not None:
                return Tensor(output.element, output.shape,
                              values.astype(np.int64).reshape(output.shape))
    return output
