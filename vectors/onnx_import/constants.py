"""The values that a model computes from its constants and its shapes: exporters use them for the
targets of Reshape, Expand and Resize, for pads and for bounds."""

import importlib
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from onnx import AttributeProto, NodeProto, TensorProto, helper, numpy_helper

from .files import READABLE
from .inference import KNOWN_OPSET, in_known_opset
from .layer import Layer
from .tensor import Array, Tensor

MOST_VALUES = 2**16
RANDOM = ("Bernoulli", "Dropout", "Multinomial", "Random")
# How many of their inputs' values these need. Of the others they take only the shape or type.
VALUES_NEEDED = {"Shape": 0, "Size": 0, "CastLike": 1}


def sliced(layer: Layer, values: Array, *_: Array) -> Array:
    starts, ends = layer.integers(1, "starts"), layer.integers(2, "ends")
    slices = [slice(None)] * values.ndim
    for axis, *bounds in zip(layer.integers(3, "axes") or range(len(starts)), starts, ends,
                             layer.integers(4, "steps") or [1] * len(starts)):
        slices[axis] = slice(*bounds)
    return values[tuple(slices)]


# onnx 1.12 has no evaluator, so there NumPy computes what exporters write. The caller gives each
# result its type and shape.
PLAIN: dict[str, Callable[..., Any]] = {
    "Add": np.add, "And": np.logical_and, "Ceil": np.ceil, "Div": np.divide, "Equal": np.equal,
    "Floor": np.floor, "Greater": np.greater, "Less": np.less, "Mul": np.multiply,
    "Neg": np.negative, "Not": np.logical_not, "Or": np.logical_or, "Range": np.arange,
    "Sqrt": np.sqrt, "Sub": np.subtract, "Where": np.where,
    "Expand": lambda values, shape: values + np.zeros(shape, values.dtype),
    "Max": lambda *each: np.max(np.broadcast_arrays(*each), 0),
    "Min": lambda *each: np.min(np.broadcast_arrays(*each), 0),
    **dict.fromkeys(("Flatten", "Reshape", "Squeeze", "Unsqueeze"), lambda values, *_: values),
}
WITH_ATTRIBUTES: dict[str, Callable[..., Any]] = {
    "Concat": lambda layer, *values: np.concatenate(values, layer.attributes["axis"]),
    "ConstantOfShape": lambda layer, shape: np.full(
        shape, layer.attributes["value"].values.item() if "value" in layer.attributes else 0),
    "Gather": lambda layer, values, at: np.take(values, at, layer.attributes.get("axis", 0)),
    "Mod": lambda layer, a, b: np.fmod(a, b) if layer.attributes.get("fmod") else a % b,
    "ReduceProd": lambda layer, values, *_: values.prod(tuple(layer.integers(1, "axes")) or None),
    "Slice": sliced,
    "Transpose": lambda layer, values: np.transpose(values, layer.attributes.get("perm")),
}


def deciding_inputs(node: NodeProto) -> list[str] | None:
    """Those whose values decide its outputs. None if chance or the graph around it has a say."""
    has_body = any(proto.type == AttributeProto.GRAPH for proto in node.attribute)
    if has_body or node.op_type.startswith(RANDOM):
        return None
    return [name for name in node.input[:VALUES_NEEDED.get(node.op_type)] if name]


def constant(layer: Layer) -> Tensor:
    (name, value), = layer.attributes.items()
    if isinstance(value, Tensor):
        return value
    if name.startswith("value_int"):
        return Tensor(TensorProto.INT64, np.shape(value), np.array(value, np.int64))
    return Tensor(TensorProto.FLOAT, np.shape(value), np.array(value, np.float32))


def evaluate(node: NodeProto, layer: Layer) -> Any:
    if layer.op == "Shape":
        return layer.input().shape[layer.attributes.get("start"):layer.attributes.get("end")]
    if layer.op == "Size":
        return math.prod(layer.input().shape)
    if layer.op in ("Cast", "CastLike"):
        return layer.input().values
    given = [(name, tensor.values) for name, tensor in zip(node.input, layer.inputs) if tensor]
    if any(values is None for _, values in given) or layer.op != node.op_type:
        return None
    if KNOWN_OPSET < 18:
        arrays = [values for _, values in given]
        if layer.op in WITH_ATTRIBUTES:
            return WITH_ATTRIBUTES[layer.op](layer, *arrays)
        return PLAIN[layer.op](*arrays) if layer.op in PLAIN else None
    evaluator = importlib.import_module("onnx.reference").ReferenceEvaluator
    try:
        opsets = {"": min(layer.opset, KNOWN_OPSET)}
        return evaluator(in_known_opset(node, layer), opsets).run(None, dict(given))[0]
    except (AssertionError, RuntimeError):  # It lacks the op, or this form of it.
        return None


def with_values(node: NodeProto, layer: Layer, output: Tensor) -> Tensor:
    """The node's first output, with its values if they are few and can be worked out."""
    if output.element not in READABLE or math.prod(output.shape) > MOST_VALUES:
        return output
    is_bfloat = output.element == TensorProto.BFLOAT16
    empty = helper.make_tensor("", TensorProto.FLOAT if is_bfloat else output.element, [0], [])
    with np.errstate(all="raise", under="ignore"):
        result = evaluate(node, layer)
        if result is None:
            return output
        values = np.array(result).astype(numpy_helper.to_array(empty).dtype).reshape(output.shape)
    if is_bfloat and (values.view(np.uint32) & 0xFFFF).any():
        return output  # Runtimes round it in different ways.
    return replace(output, values=values)
