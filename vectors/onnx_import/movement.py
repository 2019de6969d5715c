"""Converters for the ops that move or set elements."""

import math

import numpy as np
from onnx import TensorProto

from .case import Case, list_text, real_text
from .layer import Layer
from .tensor import Declined, Tensor, positive_axis, shape_text


def value_text(value: float, tensor: Tensor) -> str:
    return str(int(value)) if tensor.element == TensorProto.INT32 else real_text(value)


def identity(layer: Layer) -> Case:
    return Case("copy", {}, [layer.input()], layer.result(layer.input().shape))


def pad(layer: Layer) -> Case:
    mode = layer.attributes.get("mode", "constant")
    if mode != "constant":
        raise Declined(f"pad has only constant padding, not mode {mode}")
    source = layer.input()
    rank = len(source.shape)
    amounts = layer.integers(1, "pads")
    axes = layer.integers(3, "axes") or list(range(rank))
    if rank == 0 or len(amounts) != 2 * len(axes):
        raise Declined("its pads do not hold two numbers per axis")
    if min(amounts) < 0:
        raise Declined("negative pads crop, which pad does not")
    pairs = [(0, 0)] * rank
    for axis, before, after in zip(axes, amounts, amounts[len(axes):]):
        pairs[positive_axis(axis, rank)] = (before, after)
    keys = {"pads": ",".join(map(list_text, pairs)),
            "value": value_text(layer.real(2, "value", 0), source)}
    shape = (size + sum(pair) for size, pair in zip(source.shape, pairs))
    return Case("pad", keys, [source], layer.result(shape))


def constant_of_shape(layer: Layer) -> Case:
    value = layer.attributes.get("value", Tensor(TensorProto.FLOAT, (1,), np.zeros(1)))
    if value.values is None:
        raise Declined("its value cannot be read")
    shape = layer.integers(0, "shape")
    if min(shape, default=0) < 0:
        raise Declined("its shape has a negative size")
    return Case("fill", {"value": value_text(value.values.item(), value)}, [], value.like(shape))


def transpose(layer: Layer) -> Case:
    source = layer.input()
    axes = list(range(len(source.shape)))
    order = layer.attributes.get("perm", axes[::-1])
    if sorted(order) != axes:
        raise Declined("its perm does not name each axis once")
    return Case("permute", {"perm": list_text(order or [0])}, [source],
                layer.result(source.shape[axis] for axis in order))


def reshape_to(layer: Layer, shape: list[int]) -> Case:
    source = layer.input()
    if math.prod(shape) != math.prod(source.shape) or min(shape, default=0) < 0:
        raise Declined(f"{shape_text(source.shape)} does not reshape to {shape_text(shape)}")
    return Case("reshape", {"to": shape_text(shape)}, [source], layer.result(shape))


def reshape(layer: Layer) -> Case:
    old = layer.input().shape
    shape = layer.integers(1, "shape")
    if not layer.attributes.get("allowzero", 0):
        shape = [size or old[axis] for axis, size in enumerate(shape)]
    if -1 in shape and 0 not in shape:
        shape[shape.index(-1)] = math.prod(old) // -math.prod(shape)
    return reshape_to(layer, shape)


def flatten(layer: Layer) -> Case:
    old, axis = layer.input().shape, layer.attributes.get("axis", 1)
    return reshape_to(layer, [math.prod(old[:axis]), math.prod(old[axis:])])


def squeeze(layer: Layer) -> Case:
    old = layer.input().shape
    axes = [positive_axis(axis, len(old)) for axis in layer.integers(1, "axes")]
    dropped = axes or [axis for axis, size in enumerate(old) if size == 1]
    return reshape_to(layer, [size for axis, size in enumerate(old) if axis not in dropped])


def unsqueeze(layer: Layer) -> Case:
    shape, axes = list(layer.input().shape), layer.integers(1, "axes")
    for axis in sorted(positive_axis(axis, len(shape) + len(axes)) for axis in axes):
        shape.insert(axis, 1)
    return reshape_to(layer, shape)
