"""Small ONNX tests, with outputs that NumPy works out in ONNX's own layouts."""

import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnx.helper import make_node as node

IMPORTER = Path(__file__).resolve().parents[1] / "import-onnx"
random = np.random.default_rng(1)


def run_importer(*arguments, **options):
    return subprocess.run([sys.executable, "-B", IMPORTER, *arguments],
                          capture_output=True, text=True, **options)


def to_proto(values, name=None):
    """uint16 stands for the bits of bfloat16."""
    proto = numpy_helper.from_array(np.asarray(values), name)
    if proto.data_type == TensorProto.UINT16:
        proto.data_type = TensorProto.BFLOAT16
    return proto


def bf16(values):
    """Only for values that it holds exactly."""
    return (np.asarray(values, np.float32).view(np.uint32) >> 16).astype(np.uint16)


def save_model(path, nodes, shape, constants, opset=21, element=TensorProto.FLOAT, outputs="y"):
    graph = helper.make_graph(
        nodes, "graph", [helper.make_tensor_value_info("x", element, shape)],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
        [to_proto(value, name) for name, value in constants.items()])
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)]), str(path))


@dataclass
class Sample:
    expected: str  # The case line, or part of the reason to decline.
    nodes: list
    x: np.ndarray
    outputs: list
    constants: dict = field(default_factory=dict)
    opset: int = 21

    def save(self, folder, data_set=0):
        save_model(folder / "model.onnx", self.nodes, self.x.shape, self.constants, self.opset,
                   to_proto(self.x).data_type, "yij"[:len(self.outputs)])
        data = folder / f"test_data_set_{data_set}"
        data.mkdir()
        for role, arrays in (("input", [self.x]), ("output", self.outputs)):
            for index, array in enumerate(arrays):
                onnx.save_tensor(to_proto(array), str(data / f"{role}_{index}.pb"))


def one(expected, op, x, y, *constants, opset=21, **attributes):
    named = {f"c{index}": value for index, value in enumerate(constants)}
    return Sample(expected, [node(op, ["x", *named], ["y"], **attributes)], x, [y], named, opset)


def reals(*shape):
    """Eighths, so that sums of products are exact."""
    return (random.integers(-32, 32, shape) / 8).astype(np.float32)


def windows(x, window, stride=(1, 1), pads=((0, 0), (0, 0))):
    padded = np.pad(x, ((0, 0), (0, 0), *pads))
    view = np.lib.stride_tricks.sliding_window_view(padded, window, (2, 3))
    return view[:, :, ::stride[0], ::stride[1]]


def conv(x, weights, groups=1, **geometry):
    taps = np.split(windows(x, weights.shape[2:], **geometry), groups, 1)
    return np.concatenate([np.einsum("ncyxij,ocij->noyx", part, filters)
                           for part, filters in zip(taps, np.split(weights, groups))], 1)


def softmax(x, axes):
    powers = np.exp(x.astype(np.float64))
    return (powers / powers.sum(axes, keepdims=True)).astype(np.float32)


def quantize(x, scale, zero_point):
    limits = np.iinfo(zero_point.dtype)
    return np.clip(np.rint(x / scale) + zero_point, limits.min, limits.max).astype(zero_point.dtype)


f32 = np.float32
image, matrix, filters, bias = reals(2, 4, 5, 6), reals(3, 5), reals(6, 2, 2, 3), reals(6)
weights = reals(5, 6)
pixels = random.integers(0, 256, (1, 2, 4, 5)).astype(np.uint8)


def pool_with_column_indices():
    x = random.permutation(48).reshape(1, 2, 4, 6).astype(f32)
    y = windows(x, (2, 2), (2, 2)).max((4, 5))
    by_columns = x.transpose(0, 1, 3, 2).ravel().tolist()
    indices = np.vectorize(by_columns.index)(y).astype(np.int64)
    pool = node("MaxPool", "x", "yi", kernel_shape=[2, 2], strides=[2, 2], storage_order=1)
    return Sample("pool2d type=f32 shape=1x2x4x6 mode=max layout=nchw window=2x2 stride=2x2 "
                  "indices=yes", [pool], x, [y, indices])


def quantized_convs():
    stored = random.integers(-9, 9, (3, 2, 2, 2)).astype(np.int8)
    scales, offsets = f32([0.5, 0.25, 0.125]), np.int32([100, -200, 300])
    sums = conv(pixels - 120.0, stored) + offsets[:, None, None]
    exact = sums * 0.25 * scales[:, None, None]
    constants = {"s": f32(0.25), "z": np.uint8(120), "w": stored, "t": scales, "b": offsets,
                 "u": scales / 4, "o": f32(4), "p": np.uint8(99), "n": np.zeros(3, np.int8)}
    line = ("conv2d type=qu8 shape=1x4x5x2 in_q=0.25,120 shape1=3x2x2x2 in1_q=0.5:0.25:0.125,0 "
            "out_q=4,99 layout=nhwc bias=yes")
    spelled_out = [node("DequantizeLinear", "xsz", "X"),
                   node("DequantizeLinear", "wtn", "W", axis=0),
                   node("DequantizeLinear", "bu", "B", axis=0),
                   node("Conv", "XWB", "C"), node("Relu", "C", "R"),
                   node("QuantizeLinear", "Rop", "y")]
    around_128 = {"w": (stored.astype(np.int16) + 128).astype(np.uint8),
                  "n": np.full(3, 128, np.uint8)}
    return {
        "qdq_conv": Sample(line + " clamp=0,inf sums=float", spelled_out, pixels,
                           [quantize(np.maximum(exact, 0), 4, np.uint8(99))], constants),
        "qlinear_conv": Sample(line, [node("QLinearConv", "xszwtnopb", "y")], pixels,
                               [quantize(exact, 4, np.uint8(99))], constants | around_128),
    }


def norms():
    x = image.astype(np.float64)
    mean, scale = x.mean((2, 3), keepdims=True), reals(1, 1, 1, 6)
    inverse = (x.var((2, 3), keepdims=True) + 0.5) ** -0.5
    halves = (x / np.sqrt((x * x).mean(3, keepdims=True) + 1e-5)).astype(np.float16)
    layer_norm = node("LayerNormalization", "xsb", "yij", axis=2, epsilon=0.5)
    return {
        "layer_norm": Sample(
            "norm type=f32 shape=2x4x5x6 mode=layer axis=-2 epsilon=0.5 scale=yes bias=yes "
            "statistics=yes", [layer_norm], image,
            [f32((x - mean) * inverse * scale + weights), f32(mean), f32(inverse)],
            {"s": scale, "b": weights}),
        "rms_norm": one("norm type=f16 shape=2x4x5x6 mode=rms axis=-1 epsilon=9.99999975e-06 "
                        "scale=yes math=f16", "RMSNormalization", np.float16(image),
                        halves * np.float16(bias), np.float16(bias), opset=23),
    }


def ropes():
    """A pair is a complex number, and turning it a product."""
    cos, sin, ids = reals(5, 3), reals(5, 3), random.integers(0, 5, (2, 4))
    turned = (image[..., :3] + 1j * image[..., 3:]) * (cos + 1j * sin)
    heads = image.copy()
    pairs = heads.view(np.complex64)
    pairs[..., :2] *= (cos + 1j * sin)[ids][:, :, None, :2]
    return {
        "rope": one("rope type=f32 shape=2x4x5x6 pairs=halves", "RotaryEmbedding", image,
                    np.concatenate([turned.real, turned.imag], 3), cos[None], sin[None], opset=23),
        "rope_ids": one("rope type=f32 shape=2x4x30 pairs=interleaved heads=5 width=4 positions=5",
                        "RotaryEmbedding", image.reshape(2, 4, 30), heads.reshape(2, 4, 30),
                        cos[:, :2], sin[:, :2], ids, opset=23, interleaved=1, num_heads=5,
                        rotary_embedding_dim=4),
    }


def reductions():
    flags, nothing = matrix > 2, np.int64([])
    return {
        "reduce_all": one("reduce type=f32 shape=3x5 mode=mean", "ReduceMean", matrix,
                          matrix.mean(), nothing, keepdims=0),
        "reduce_axes": one("reduce type=f32 shape=2x4x5x6 mode=sum axes=0,2 keep=yes", "ReduceSum",
                           image, image.sum((0, 2), keepdims=True), np.int64([-2, 0])),
        "reduce_bool": one("reduce type=qu8 shape=3x5 in_q=1,0 out_q=1,0 mode=max axes=0",
                           "ReduceMax", flags, flags.max(0), opset=13, axes=[0], keepdims=0),
        "reduce_empty": one("reduce type=f32 shape=3x0 mode=min axes=1", "ReduceMin",
                            matrix[:, :0], f32([np.inf] * 3), np.int64([1]), keepdims=0),
        "reduce_noop": one("copy type=f32 shape=3x5", "ReduceSum", matrix, matrix, nothing,
                           noop_with_empty_axes=1),
    }


def packed(integers, bits):
    """Rows of integers, the first in the low bits of each byte."""
    per_byte = 8 // bits
    padded = np.pad(integers, ((0, 0), (0, -integers.shape[1] % per_byte)))
    return np.uint8(sum(padded[:, i::per_byte] << bits * i for i in range(per_byte)))


def n_bits(expected, bits=4, zero_points=None, with_bias=False, dtype=f32, **attributes):
    """Three blocks of 16, the last one short. Quantizing these activations loses nothing."""
    x = random.integers(-127, 128, (2, 2, 40))
    x[..., ::16] = 127
    stored, scales = random.integers(0, 2**bits, (6, 48)), reals(6, 3) / 64
    zeros = 2**(bits - 1) if zero_points is None else zero_points
    real = ((stored.reshape(6, 3, 16).T - np.transpose(zeros)) * scales.T).T.reshape(6, 48)
    constants = {"w": packed(stored, bits).reshape(6, 3, -1), "s": dtype(scales).ravel()}
    if zero_points is not None:
        constants["z"] = zero_points if zero_points.dtype == f32 else packed(zero_points, bits)
    if with_bias:
        constants["b"] = dtype(bias)
    product = node("MatMulNBits", [name * (name in (*constants, "x")) for name in "xwszgb"], "y",
                   domain="com.microsoft", K=40, N=6, bits=bits, block_size=16, **attributes)
    return Sample(expected, [product], dtype(x),
                  [dtype(x @ real[:, :40].T + with_bias * bias)], constants)


def dynamic_product(expected, stored, scales, *rest):
    x = f32([[-55, 200, 3.25, -7.75, 0], [1, 2, 3, 4, 5.125]])  # A scale of 1.
    y = np.rint(x) @ (np.float64(stored) - (rest[0] if rest else 0)) * scales + sum(rest[1:])
    sample = one(expected, "DynamicQuantizeMatMul", x, f32(y), stored, scales, *rest)
    sample.nodes[0].domain = "com.microsoft"
    return sample


def low_bit_products():
    blocks = "block_matmul type=f32 shape=4x40 shape1=6x40 weights="
    whole = ("block_matmul type=f32 shape=2x5 shape1=6x5 weights={} dynamic=asymmetric "
             "dynamic_block=tensor ")
    stored = random.integers(0, 256, (5, 6)).astype(np.uint8)
    return {
        "n_bits": n_bits(blocks + "s4 block=16 bias=yes", with_bias=True),
        "n_bits_2": n_bits(blocks + "u2 block=16 offsets=yes bias=no", 2,
                           random.integers(0, 4, (6, 3))),
        "n_bits_8": n_bits(blocks + "s8 block=16 dynamic=symmetric dynamic_block=16 bias=no", 8,
                           accuracy_level=4),
        "n_bits_real_zeros": n_bits(blocks + "u4 block=16 offsets=yes bias=yes", 4, reals(6, 3),
                                    with_bias=True),
        "n_bits_half": n_bits(blocks.replace("f32", "f16") + "s4 block=16 scales=f16 bias=no",
                              dtype=np.float16),
        "dynamic_s8": dynamic_product(whole.format("s8") + "bias=no", stored.view(np.int8),
                                      f32(0.5)),
        "dynamic_centred": dynamic_product(whole.format("s8") + "bias=yes", stored, bias,
                                           np.uint8(128), bias),
        "dynamic_zeros": dynamic_product(whole.format("u8") + "offsets=yes bias=no", stored, bias,
                                         stored[0]),
    }


SUPPORTED = {
    **low_bit_products(),
    "add": one("add type=f32 shape=3x5 shape1=1", "Add", matrix, matrix + 2, f32(2)),
    "mul": one("mul type=f32 shape=6 shape1=5x6", "Mul", bias, bias * weights, weights),
    "cast": one("convert type=f32 shape=3x5 out_type=f16", "Cast", matrix,
                matrix.astype(np.float16), to=TensorProto.FLOAT16),
    "cast_bf16": one("convert type=f32 shape=3x5 out_type=bf16", "Cast", matrix, bf16(matrix),
                     to=TensorProto.BFLOAT16),
    "clip_bf16": one("activation type=bf16 shape=3x5 fn=clamp a=-1.5 b=3.38953139e+38", "Clip",
                     bf16(matrix), bf16(np.maximum(matrix, -1.5)), bf16(-1.5)),
    "transpose_bf16": one("permute type=bf16 shape=2x2 perm=1,0", "Transpose",
                          np.uint16([[0x7F81, 1], [0xFFFF, 0x8000]]),
                          np.uint16([[0x7F81, 0xFFFF], [1, 0x8000]])),
    "gelu_tanh": one("activation type=f32 shape=2 fn=gelu_tanh", "Gelu", f32([1, -2]),
                     f32([0.84119199, -0.04540231]), approximate="tanh"),
    "clip_attributes": one("activation type=f32 shape=3x5 fn=clamp a=-3.40282347e+38 b=1",
                           "Clip", matrix, np.minimum(matrix, 1), opset=6, max=1.0),
    "clip_infinity": one("activation type=f16 shape=2 fn=clamp a=-65504 b=65504", "Clip",
                         np.float16([np.inf, -np.inf]), np.float16([65504, -65504])),
    "clip_cast_bound": Sample(
        "activation type=f32 shape=3x5 fn=clamp a=-1 b=2",
        [node("Cast", "c", "a", to=TensorProto.FLOAT), node("CastLike", "dx", "b"),
         node("Clip", "xab", "y")], matrix, [np.clip(matrix, -1, 2)],
        {"c": np.int64(-1), "d": np.float64(2)}),
    "clip_crossed": one("activation type=f32 shape=3x5 fn=clamp a=1 b=1", "Clip", matrix,
                        np.ones_like(matrix), f32(2), f32(1)),
    "conv": one("conv2d type=f32 shape=2x5x6x4 shape1=6x2x3x2 layout=nhwc groups=2 stride=2x1 "
                "pad=1,0,2,3 bias=yes", "Conv", image,
                conv(image, filters, 2, stride=(2, 1), pads=((1, 0), (2, 3))) + bias[:, None, None],
                filters, bias, group=2, strides=[2, 1], pads=[1, 2, 0, 3]),
    "conv_1d": one("conv2d type=f32 shape=2x1x6x2 shape1=6x1x3x2 layout=nhwc pad=0,0,1,1 bias=no",
                   "Conv", image[:, :2, 0],
                   conv(image[:, :2, :1], filters[:, :, :1], pads=((0, 0), (1, 1)))[:, :, 0],
                   filters[:, :, 0], auto_pad="SAME_UPPER"),
    "copy": one("copy type=qu8 shape=1x2x4x5 in_q=1,0", "Identity", pixels, pixels),
    "dequantize": one("convert type=qu8 shape=1x2x4x5 in_q=0.5,7 out_type=f32", "DequantizeLinear",
                      pixels, (pixels - f32(7)) / 2, f32(0.5), np.uint8(7)),
    "fill": one("fill type=s32 shape=2x3 value=16777217", "ConstantOfShape", np.int64([2, 3]),
                np.full((2, 3), 2**24 + 1, np.int32),
                value=numpy_helper.from_array(np.int32([2**24 + 1]))),
    "floor": one("floor type=f32 shape=3x5", "Floor", matrix, np.floor(matrix)),
    "gemm": one("fully_connected type=f32 shape=3x5 shape1=6x5 bias=yes", "Gemm", matrix.T,
                matrix @ weights + 3, weights, f32([3]), transA=1),
    "matmul": one("fully_connected type=f32 shape=40x6 shape1=5x6 bias=no", "MatMul", image,
                  image @ weights.T, weights.T),
    "mean": one("pool2d type=f32 shape=2x4x5x6 mode=avg layout=nchw window=global", "ReduceMean",
                image, image.mean((2, 3)), np.int64([-1, -2]), keepdims=0),
    "pad": one("pad type=f32 shape=3x5 pads=0,0,1,2 value=7", "Pad", matrix,
               np.pad(matrix, ((0, 0), (1, 2)), constant_values=7),
               np.int64([1, 2]), f32(7), np.int64([-1])),
    "pool_indices": pool_with_column_indices(),
    "pool_same_lower": one("pool2d type=f32 shape=2x4x5x6 mode=avg layout=nchw window=2x2 "
                           "stride=2x2 pad=1,0,0,0 count=include", "AveragePool", image,
                           windows(image, (2, 2), (2, 2), ((1, 0), (0, 0))).mean((4, 5)),
                           kernel_shape=[2, 2], strides=[2, 2], auto_pad="SAME_LOWER",
                           count_include_pad=1),
    "reshape": one("reshape type=f32 shape=2x4x5x6 to=2x40x3", "Reshape", image,
                   image.reshape(2, 40, 3), np.int64([0, -1, 3])),
    "softmax": one("softmax type=f32 shape=2x4x5x6 axis=1", "Softmax", image, softmax(image, 1),
                   axis=1),
    "softmax_flattening": one("softmax type=f32 shape=2x120 axis=1", "Softmax", image,
                              softmax(image, (1, 2, 3)), opset=11),
    "transpose": one("permute type=f32 shape=2x4x5x6 perm=3,2,1,0", "Transpose", image, image.T),
    "unsqueeze": one("reshape type=f32 shape=3x5 to=1x3x5x1", "Unsqueeze", matrix,
                     matrix[None, ..., None], np.int64([-1, 0])),
    **quantized_convs(),
    **norms(),
    **ropes(),
    **reductions(),
}

DECLINED = {
    "n_bits_bfloat16": n_bits("accuracy_level 3", accuracy_level=3),
    "dynamic_batch": dynamic_product("weights of rank 2", np.ones((1, 5, 6), np.int8), f32(1)),
    "crop": one("negative pads", "Pad", matrix, matrix[1:], np.int64([-1, 0, 0, 0])),
    "double": one("no element type double", "Relu", np.ones(2), np.ones(2)),
    "gelu": one("no approximation named fast", "Gelu", matrix, matrix, approximate="fast"),
    "gemm": one("alpha", "Gemm", matrix, matrix @ weights * 2, weights, alpha=2.0),
    "no_window": one("malformed", "MaxPool", image, image),
    "position": one("outside the caches", "RotaryEmbedding", image, image, reals(9, 3), reals(9, 3),
                    np.full((2, 5), 9)),
    "rank": one("limit of 6", "Relu", reals(*[1] * 7), reals(*[1] * 7)),
    "row_bias": one("per output channel", "Gemm", matrix, matrix @ weights, weights, reals(3, 1)),
    "row_scale": one("does not broadcast to 5", "RMSNormalization", matrix, matrix, matrix),
    "stride": one("below 1", "MaxPool", image, image, kernel_shape=[1, 1], strides=[0, 0]),
    "unknown": one("no such op", "Sin", matrix, np.sin(matrix)),
    "wrapping": one("plain uint8", "Add", pixels, pixels + pixels, pixels),
    "wrong_shape": one("stored output is float 5x3", "Relu", matrix, matrix.T),
}


def save_samples(folder, samples):
    for name, sample in samples.items():
        sample.save(folder / name)


def save_network(path, shape=("batch", 3, 8, 8)):
    """Has ops that ONNX 1.12 does not know, or knows otherwise, and a computed Reshape."""
    nodes = [
        node("Conv", "xw", "a", "stem\nfloor type=f32 shape=1", pads=[1] * 4, strides=[2, 2]),
        node("Mish", "a", "b"),
        node("ReduceMean", ["b", "one"], "c"),
        node("Mul", "bc", "d"),
        node("Concat", "dd", "e", axis=1),
        node("MaxPool", "e", "f", kernel_shape=[1, 1], strides=[2, 2], ceil_mode=1),
        node("Shape", "f", "g"),
        node("Slice", ["g", "zero", "one"], "h"),
        node("Constant", [], ["rest"], value_ints=[-1]),
        node("Concat", ["h", "rest"], "i", axis=0),
        node("Reshape", "fi", "j"),
        node("Softmax", "j", "y"),
    ]
    save_model(path, nodes, shape,
               {"w": reals(4, 3, 3, 3), "zero": np.int64([0]), "one": np.int64([1])})
