"""Converters for activations, floor, add, mul, softmax and changes of type."""

import math

import numpy as np

from .case import Case, real_text
from .layer import Layer
from .quantization import dequantize_input, dequantized_element, quantize_output
from .tensor import FLOATS, LARGEST, Declined, Tensor, element_name, positive_axis

# twincheck's function, and ONNX's defaults for alpha and beta.
ACTIVATIONS: dict[str, tuple[str, tuple[float, ...]]] = {
    "Elu": ("elu", (1.0,)),
    "Gelu": ("gelu", ()),
    "HardSigmoid": ("hard_sigmoid", (0.2, 0.5)),
    "HardSwish": ("hard_swish", ()),
    "LeakyRelu": ("leaky_relu", (0.01,)),
    "Relu": ("relu", ()),
    "Sigmoid": ("logistic", ()),
    "Swish": ("swish", ()),
    "Tanh": ("tanh", ()),
}


def unary(layer: Layer, op: str, keys: dict[str, str]) -> Case:
    return Case(op, keys, [layer.input()], layer.result(layer.input().shape))


def activation(layer: Layer) -> Case:
    if layer.op == "Swish" and layer.attributes.get("alpha", 1) != 1:
        raise Declined("swish has no alpha other than 1")
    function, defaults = ACTIVATIONS[layer.op]
    approximation = layer.attributes.get("approximate", "none") if layer.op == "Gelu" else "none"
    if approximation not in ("none", "tanh"):
        raise Declined(f"gelu has no approximation named {approximation}")
    keys = {"fn": "gelu_tanh" if approximation == "tanh" else function}
    for key, name, default in zip("ab", ("alpha", "beta"), defaults):
        keys[key] = real_text(layer.finite(name, default))
    return unary(layer, "activation", keys)


def clamp_bounds(layer: Layer, limit: float = math.inf) -> tuple[float, float]:
    """The range that a Relu or a Clip lets through. ONNX lets the maximum win a conflict."""
    if layer.op == "Relu":
        return 0, math.inf
    low, high = layer.real(1, "min", -limit), layer.real(2, "max", limit)
    if math.isnan(low) or math.isnan(high):
        raise Declined("a bound is NaN")
    return min(low, high), high


def clip(layer: Layer) -> Case:
    """A missing bound is the type's largest finite value."""
    low, high = clamp_bounds(layer, LARGEST.get(layer.input().element, math.inf))
    return unary(layer, "activation", {"fn": "clamp", "a": real_text(low), "b": real_text(high)})


def floor(layer: Layer) -> Case:
    if layer.input().element not in FLOATS:
        raise Declined("floor has only float types")
    return unary(layer, "floor", {})


def binary(layer: Layer) -> Case:
    layer.require_real_numbers()
    if len(layer.inputs) != 2:
        raise Declined(f"it has {len(layer.inputs)} inputs, not 2")
    if "axis" in layer.attributes:
        raise Declined("broadcasting from a chosen axis is not NumPy's")
    first, second = layer.input(0), layer.input(1)
    if first.element != second.element:
        raise Declined("the inputs have different types")
    result = layer.result(np.broadcast_shapes(first.shape, second.shape))
    return Case("mul" if layer.op == "Mul" else "add", layer.clamp_keys(), [first, second], result)


def softmax(layer: Layer) -> Case:
    source = layer.input()
    flattens = layer.opset < 13  # All axes from `axis` on then form one row.
    axis = positive_axis(layer.attributes.get("axis", 1 if flattens else -1), len(source.shape))
    rows = source
    if flattens:
        rows = source.reshaped((*source.shape[:axis], math.prod(source.shape[axis:])))
    return Case("softmax", {"axis": str(axis)}, [rows], layer.result(source.shape),
                [lambda values: values.reshape(rows.shape)])


def convert(source: Tensor, encoding: Tensor) -> Case:
    return Case("convert", {}, [source], encoding.like(source.shape))


def cast(layer: Layer) -> Case:
    source = layer.input()
    element = layer.input(1).element if layer.op == "CastLike" else layer.attributes["to"]
    if element == source.element:
        return unary(layer, "copy", {})
    if element not in FLOATS:
        raise Declined(f"convert does not cast to {element_name(element)}")
    return convert(source, Tensor(element, ()))


def quantize(layer: Layer) -> Case:
    return convert(layer.input(), quantize_output(layer))


def dequantize(layer: Layer) -> Case:
    return convert(dequantize_input(layer), Tensor(dequantized_element(layer), ()))
