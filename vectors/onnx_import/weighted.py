"""Converters to conv2d and fully_connected."""

import math

import numpy as np

from .case import Case
from .layer import Layer
from .quantization import accumulator_bias, symmetric_weights
from .sliding import as_image, geometry, pair
from .tensor import Declined, Malformed, Shape, Tensor

CHANNELS_LAST = (0, 2, 3, 1)


def bias_per_channel(bias: Tensor, channels: int) -> Tensor:
    if math.prod(bias.shape[:-1]) != 1 or math.prod(bias.shape) not in (1, channels):
        raise Declined("its bias is not one value per output channel")
    values = None if bias.values is None else np.resize(bias.values, channels)
    return Tensor(bias.element, (channels,), values)


def weighted_case(layer: Layer, op: str, source: Tensor, weights: Tensor, shape: Shape) -> Case:
    layer.require_real_numbers()
    inputs = [source, symmetric_weights(weights)]
    bias = layer.optional(2)
    if bias is not None:
        inputs.append(bias_per_channel(accumulator_bias(bias, source, weights), weights.shape[0]))
    keys = {"bias": "no" if bias is None else "yes"} | layer.clamp_keys()
    return Case(op, keys, inputs, layer.result(shape), terms=math.prod(weights.shape[1:]))


def conv(layer: Layer) -> Case:
    image, weights = (as_image(layer.input(i)).transposed(CHANNELS_LAST) for i in (0, 1))
    batch, channels, groups = image.shape[0], weights.shape[0], layer.attributes.get("group", 1)
    if groups < 1 or channels % groups != 0 or weights.shape[3] * groups != image.shape[3]:
        raise Malformed("its weights do not fit its input and groups")
    sliding = geometry(layer, layer.input(1).shape[2:])
    case = weighted_case(layer, "conv2d", image, weights, (batch, channels, *sliding.positions))
    grouping = {"groups": str(groups)} if groups > 1 else {}
    case.keys = {"layout": "nhwc"} | grouping | sliding.keys | case.keys
    output_image = (batch, channels, *pair(sliding.positions, 1))
    case.arrangers = [lambda values: values.reshape(output_image).transpose(CHANNELS_LAST)]
    return case


def matrix_product(layer: Layer) -> Case:
    """Gemm and MatMul. The leading axes of a MatMul's first input all count as rows."""
    attributes = layer.attributes
    source, weights = layer.input(0), layer.input(1)
    if attributes.get("alpha", 1) != 1 or (layer.optional(2) and attributes.get("beta", 1) != 1):
        raise Declined("fully_connected has no alpha or beta other than 1")
    if len(weights.shape) != 2:
        raise Declined(f"fully_connected takes weights of rank 2, not {len(weights.shape)}")
    if attributes.get("transA", 0):
        source = source.transposed((1, 0))
    if not attributes.get("transB", 0):
        weights = weights.transposed((1, 0))
    channels, depth = weights.shape
    if source.shape[-1:] != (depth,):
        raise Declined("its inputs differ in depth")
    rows = math.prod(source.shape[:-1])
    case = weighted_case(layer, "fully_connected", source.reshaped((rows, depth)), weights,
                         (*source.shape[:-1], channels))
    case.arrangers = [lambda values: values.reshape(rows, channels)]
    return case
