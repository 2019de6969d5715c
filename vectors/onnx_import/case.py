"""A twincheck case, and its line."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
from onnx import TensorProto

from .tensor import FLOATS, Array, Declined, Quantization, Tensor, element_name, shape_text

TYPE_NAMES = {
    TensorProto.FLOAT: "f32",
    TensorProto.FLOAT16: "f16",
    TensorProto.BFLOAT16: "bf16",
    TensorProto.UINT8: "qu8",
    TensorProto.BOOL: "qu8",
    TensorProto.INT8: "qs8",
    TensorProto.INT16: "qs16",
    TensorProto.INT32: "s32",
}
MOVING_OPS = ("copy", "pad", "permute", "reshape")
GEOMETRY_KEYS = ("window", "stride", "dilation", "pad", "groups", "heads", "width", "positions",
                 "block")
MOST_GEOMETRY = 2**31 - 1
PLAIN_INTEGERS = Quantization((1.0,), (0,))


def unchanged(values: Array) -> Array:
    return values


@dataclass
class Case:
    op: str
    keys: dict[str, str]
    inputs: list[Tensor]  # In the case's layout.
    result: Tensor  # The first output, in ONNX's layout.
    # For each output, what turns ONNX's values into the case's.
    arrangers: list[Callable[[Array], Array]] = field(default_factory=lambda: [unchanged])
    terms: int = 1  # Taps or multiply-adds per element of the result.
    shaped_inputs: int = 2  # So many have their shape on the line; the others' follow from it.
    absent_inputs: list[int] = field(default_factory=list)  # Numbers that `inputs` skips.
    further_results: list[Tensor] = field(default_factory=list)  # Like `result`.
    # Contract keys that ONNX's own definition needs, for a vector's stored output.
    stored_contract: dict[str, str] = field(default_factory=dict)
    remark: str = ""  # What the user should know about this reading of the node.


def real_text(value: float) -> str:
    """Nine digits give back the same float32."""
    return f"{float(np.float32(value)):.9g}"


def list_text(values: Iterable[int]) -> str:
    return ",".join(map(str, values))


def type_name(tensor: Tensor) -> str:
    if tensor.element not in TYPE_NAMES:
        raise Declined(f"twincheck has no element type {element_name(tensor.element)}")
    return TYPE_NAMES[tensor.element]


def quantization_keys(key: str, tensor: Tensor, per_channel: bool = False) -> dict[str, str]:
    if tensor.element in (*FLOATS, TensorProto.INT32):
        return {}
    quantization = tensor.quantization or PLAIN_INTEGERS
    if len(quantization.scales) > 1 and not (per_channel and quantization.axis == 0):
        raise Declined("per-axis quantization exists only along the output channels of weights")
    if not all(2.0**-30 <= scale <= 2.0**30 for scale in quantization.scales):
        raise Declined("a scale lies outside 2^-30 to 2^30")
    zero_point = quantization.zero_points[0]
    if tensor.element == TensorProto.INT16 and zero_point != 0:
        raise Declined("qs16 is symmetric, but the zero point is not 0")
    return {key: f"{':'.join(map(real_text, quantization.scales))},{zero_point}"}


def check_limits(case: Case) -> None:
    for tensor in (*case.inputs, case.result):
        if len(tensor.shape) > 6:
            raise Declined(f"rank {len(tensor.shape)} is past the limit of 6")
        if math.prod(tensor.shape) > 2**26:
            raise Declined(f"{shape_text(tensor.shape)} is past the limit of 2^26 elements")
    for key in GEOMETRY_KEYS:
        if any(int(size) > MOST_GEOMETRY for size in re.findall(r"\d+", case.keys.get(key, ""))):
            raise Declined(f"its {key} is past the limit of {MOST_GEOMETRY}")
    if math.prod(case.result.shape) * case.terms > 2**34:
        raise Declined("the layer is past the limit of 2^34 multiply-adds or taps")


def case_line(case: Case) -> str:
    """Raises Declined where twincheck would refuse the line."""
    check_limits(case)
    subject = case.inputs[0] if case.inputs else case.result
    keys = {"type": type_name(subject), "shape": shape_text(subject.shape)}
    if keys["type"] == "s32" and case.op not in (*MOVING_OPS, "fill"):
        raise Declined(f"{case.op} does not have the type s32")
    keys |= quantization_keys("in_q" if case.inputs else "out_q", subject)
    for index, tensor in enumerate(case.inputs[1:case.shaped_inputs], 1):
        keys[f"shape{index}"] = shape_text(tensor.shape)
        keys |= quantization_keys(f"in{index}_q", tensor, per_channel="bias" in case.keys)
    output_keys = quantization_keys("out_q", case.result)
    if case.op == "convert":
        keys["out_type"] = type_name(case.result)
    elif case.result.element != subject.element:
        raise Declined("the input and the output have different types")
    if case.op not in MOVING_OPS:
        keys |= output_keys
    elif output_keys.get("out_q") != keys.get("in_q"):
        raise Declined(f"{case.op} moves bits, but the layer also requantizes")
    return " ".join([case.op, *(f"{key}={value}" for key, value in (keys | case.keys).items())])
