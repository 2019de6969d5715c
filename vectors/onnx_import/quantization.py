"""Reads scales and zero points, and puts weights and biases into twincheck's form."""

from dataclasses import replace

import numpy as np
from onnx import TensorProto

from .layer import Layer
from .tensor import Declined, Quantization, Tensor, positive_axis


def quantized(tensor: Tensor, layer: Layer, scale_index: int, axis: int) -> Tensor:
    """`tensor` under the scale at an input of `layer` and the zero point that follows it."""
    scales = layer.parameter(scale_index, "scale")
    if scales is None or scales.size == 0:
        raise Declined("its scale is missing")
    if layer.attributes.get("block_size", 0) != 0:
        raise Declined("twincheck has no blocked quantization")
    zero_points = layer.integers(scale_index + 1, "zero point") or [0]
    if scales.size == 1:
        axis = 0
    else:
        axis = positive_axis(axis, len(tensor.shape))
        if scales.size != tensor.shape[axis]:
            raise Declined(f"it has {scales.size} scales for an axis of {tensor.shape[axis]}")
    quantization = Quantization(tuple(map(float, scales)), tuple(zero_points), axis)
    return replace(tensor, quantization=quantization)


def dequantize_input(layer: Layer) -> Tensor:
    """What a DequantizeLinear reads."""
    return quantized(layer.input(), layer, 1, layer.attributes.get("axis", 1))


def dequantized_element(layer: Layer) -> int:
    return int(layer.attributes.get("output_dtype") or layer.input(1).element)


def quantized_element(layer: Layer) -> int:
    zero_point = layer.optional(2)
    element = zero_point.element if zero_point else layer.attributes.get("output_dtype")
    return int(element or TensorProto.UINT8)


def quantize_output(layer: Layer) -> Tensor:
    """What a QuantizeLinear writes."""
    output = Tensor(quantized_element(layer), layer.input().shape)
    return quantized(output, layer, 1, layer.attributes.get("axis", 1))


def symmetric_weights(weights: Tensor) -> Tensor:
    """Quantized weights as int8 with zero point 0, which uint8 around 128 converts to exactly."""
    quantization = weights.quantization
    if quantization is None:
        return weights
    middle = {TensorProto.INT8: 0, TensorProto.UINT8: 128}.get(weights.element)
    if set(quantization.zero_points) != {middle}:
        raise Declined("weights must be int8 with zero point 0, or uint8 with zero point 128")
    values = weights.values
    if values is not None:
        values = (values.astype(np.int16) - quantization.zero_points[0]).astype(np.int8)
    return Tensor(TensorProto.INT8, weights.shape, values, replace(quantization, zero_points=(0,)))


def accumulator_bias(bias: Tensor, source: Tensor, weights: Tensor) -> Tensor:
    """A quantized layer's bias as int32 at scale input times weight. In any other form it still
    describes the layer, but its values are dropped."""
    if source.quantization is None or weights.quantization is None:
        return bias
    exact = bias.element == TensorProto.INT32
    if exact and bias.quantization is not None:
        product = source.quantization.scales[0] * np.array(weights.quantization.scales)
        exact = not any(bias.quantization.zero_points) and np.allclose(
            bias.quantization.scales, product, rtol=2.0**-23, atol=0)
    return Tensor(TensorProto.INT32, bias.shape, bias.values if exact else None)
