"""The list of ONNX ops that have a case."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from . import elementwise, low_bit, movement, pooling, products, rows, weighted
from .case import Case
from .layer import Layer
from .quantization import quantized
from .tensor import Declined, Malformed, Tensor

CONVERTERS: dict[str, Callable[[Layer], Case]] = {
    **dict.fromkeys(elementwise.ACTIVATIONS, elementwise.activation),
    "Add": elementwise.binary,
    "Attention": products.attention,
    "AveragePool": pooling.windowed_pool,
    "Cast": elementwise.cast,
    "CastLike": elementwise.cast,
    "Clip": elementwise.clip,
    "ConstantOfShape": movement.constant_of_shape,
    "Conv": weighted.conv,
    "DequantizeLinear": elementwise.dequantize,
    "Flatten": movement.flatten,
    "Floor": elementwise.floor,
    "Gemm": weighted.matrix_product,
    "GlobalAveragePool": pooling.global_pool,
    "GlobalMaxPool": pooling.global_pool,
    "Identity": movement.identity,
    "LayerNormalization": rows.norm,
    "MatMul": products.matmul,
    "MaxPool": pooling.windowed_pool,
    "Mul": elementwise.binary,
    "Pad": movement.pad,
    "QuantizeLinear": elementwise.quantize,
    "RMSNormalization": rows.norm,
    "ReduceMax": rows.reduce,
    "ReduceMean": rows.reduce,
    "ReduceMin": rows.reduce,
    "ReduceSum": rows.reduce,
    "Reshape": movement.reshape,
    "RotaryEmbedding": rows.rope,
    "Softmax": elementwise.softmax,
    "Squeeze": movement.squeeze,
    "Sum": elementwise.binary,
    "Transpose": movement.transpose,
    "Unsqueeze": movement.unsqueeze,
    "com.microsoft.DynamicQuantizeMatMul": low_bit.dynamic_quantize_matmul,
    "com.microsoft.MatMulNBits": low_bit.matmul_n_bits,
}

# Quantized ops, by the axis that the scales of each operand may lie along. Their inputs are a
# tensor, a scale and a zero point per operand, the output's scale and zero point, and any bias.
QUANTIZED_OPS = {
    "QLinearConv": (1, 0),
    "QLinearMatMul": (0, -1),
    "com.microsoft.QLinearAdd": (0, 0),
    "com.microsoft.QLinearAveragePool": (0,),
    "com.microsoft.QLinearGlobalAveragePool": (0,),
    "com.microsoft.QLinearLeakyRelu": (0,),
    "com.microsoft.QLinearMul": (0, 0),
    "com.microsoft.QLinearSigmoid": (0,),
}


@contextmanager
def declining_malformed() -> Iterator[None]:
    """Models load without ONNX's checker, so a node may hold anything."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise Malformed(f"the node is malformed ({type(error).__name__}: {error})") from error


def as_plain_op(layer: Layer) -> Layer:
    if layer.attributes.get("channels_last", 0):
        raise Declined("channels_last is not imported")
    inputs: list[Tensor | None] = [quantized(layer.input(3 * i), layer, 3 * i + 1, axis)
                                   for i, axis in enumerate(QUANTIZED_OPS[layer.op])]
    rest = 3 * len(inputs)
    encoding = quantized((layer.optional(rest + 1) or layer.input()).like(()), layer, rest, 0)
    return replace(layer, op=layer.op.partition("QLinear")[2], encoding=encoding,
                   inputs=inputs + layer.inputs[rest + 2:])


def convert(layer: Layer) -> Case:
    with declining_malformed():
        if layer.op in QUANTIZED_OPS:
            layer = as_plain_op(layer)
        if layer.op not in CONVERTERS:
            raise Declined("twincheck has no such op")
        return CONVERTERS[layer.op](layer)
