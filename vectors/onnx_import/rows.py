"""Converters to norm, rope and reduce."""

import numpy as np
from onnx import TensorProto

from .case import Case, list_text, real_text, unchanged
from .layer import Layer
from .pooling import global_pool
from .tensor import FLOATS, Declined, Shape, Tensor, element_name, positive_axis, shape_text


def broadcast(tensor: Tensor, shape: Shape, name: str) -> Tensor:
    """Leading axes of 1 may go."""
    extra = max(len(tensor.shape) - len(shape), 0)
    if any(size != 1 for size in tensor.shape[:extra]) or any(
            size not in (1, wanted) for size, wanted in zip(tensor.shape[::-1], shape[::-1])):
        raise Declined(f"its {name}, {shape_text(tensor.shape)}, does not broadcast to "
                       f"{shape_text(shape)}")
    values = tensor.reshaped(tensor.shape[extra:]).values
    return Tensor(tensor.element, shape, None if values is None else np.broadcast_to(values, shape))


def float_case(layer: Layer, op: str, keys: dict[str, str], inputs: list[Tensor]) -> Case:
    """Input 0 gives the others their shapes. ONNX rounds the last steps to its type."""
    source = inputs[0]
    if source.element not in FLOATS or layer.encoding is not None:
        raise Declined(f"{op} does not have the type {element_name(source.element)}")
    if any(tensor.element != source.element for tensor in inputs):
        raise Declined("the inputs have different types")
    case = Case(op, keys, inputs, layer.result(source.shape), shaped_inputs=1)
    if source.element == TensorProto.FLOAT16:
        case.stored_contract["math"] = "f16"
    return case


def norm(layer: Layer) -> Case:
    if layer.attributes.get("stash_type", TensorProto.FLOAT) != TensorProto.FLOAT:
        raise Declined("its statistics are not kept in float32")
    shape = layer.input().shape
    axis = positive_axis(layer.attributes.get("axis", -1), len(shape))
    epsilon = layer.finite("epsilon", 1e-5)
    if epsilon < 0:
        raise Declined("its epsilon is negative")
    keys = {"mode": "rms" if layer.op == "RMSNormalization" else "layer",
            "axis": str(axis - len(shape)),
            "epsilon": real_text(epsilon), "scale": "yes"}
    inputs = [layer.input(), broadcast(layer.input(1), shape[axis:], "scale")]
    if bias := layer.optional(2):
        keys["bias"] = "yes"
        inputs.append(broadcast(bias, shape[axis:], "bias"))
    case = float_case(layer, "norm", keys, inputs)
    if len(layer.outputs) == 3:
        case.keys["statistics"] = "yes"
        case.further_results = 2 * [Tensor(TensorProto.FLOAT,
                                           shape[:axis] + (1,) * (len(shape) - axis))]
        case.arrangers += [unchanged, unchanged]
    return case


def position_ids(ids: Tensor, tokens: Shape, positions: int) -> Tensor:
    values = broadcast(ids, tokens, "position_ids").values
    if positions == 0 or (values is not None and ((values < 0) | (values >= positions)).any()):
        raise Declined("a position id lies outside the caches")
    return Tensor(TensorProto.INT32, tokens, None if values is None else values.astype(np.int32))


def rope(layer: Layer) -> Case:
    shape = layer.input().shape
    heads = layer.attributes.get("num_heads", 0) if len(shape) == 3 else 1
    if len(shape) not in (3, 4) or heads < 1 or shape[-1] % heads != 0:
        raise Declined("the input needs rank 4, or rank 3 and a num_heads that divides its last")
    keys = {"pairs": "interleaved" if layer.attributes.get("interleaved", 0) else "halves"}
    if heads > 1:
        keys["heads"] = str(heads)
    head_size = shape[-1] // heads
    width = layer.attributes.get("rotary_embedding_dim", 0) or head_size
    if not 0 <= width <= head_size or width % 2 != 0:
        raise Declined("the rotary width is odd, or does not fit a head")
    if width < head_size:
        keys["width"] = str(width)
    tokens, ids = (shape[0], shape[-2]), layer.optional(3)
    table = (*(layer.input(1).shape[:1] if ids else tokens), width // 2)
    case = float_case(layer, "rope", keys, [layer.input(),
                                            broadcast(layer.input(1), table, "cos_cache"),
                                            broadcast(layer.input(2), table, "sin_cache")])
    if ids:
        case.keys["positions"] = str(table[0])
        case.inputs.append(position_ids(ids, tokens, table[0]))
    return case


def reduce(layer: Layer) -> Case:
    source, mode = layer.input(), layer.op.removeprefix("Reduce").lower()
    rank = len(source.shape)
    axes = sorted({positive_axis(axis, rank) for axis in layer.integers(1, "axes")})
    if not axes and layer.attributes.get("noop_with_empty_axes", 0):
        return Case("copy", {}, [source], layer.result(source.shape))
    if mode in ("sum", "mean"):
        layer.require_real_numbers()
    is_empty = any(source.shape[axis] == 0 for axis in axes or range(rank))
    if is_empty and (mode == "mean" or source.element == TensorProto.BOOL):
        raise Declined(f"the {mode} of no elements has no counterpart")
    if mode in ("mean", "max") and rank in (3, 4) and axes == [*range(2, rank)] and not is_empty:
        return global_pool(layer)
    keeps = layer.attributes.get("keepdims", 1)
    shape = [size if axes and axis not in axes else 1 for axis, size in enumerate(source.shape)
             if keeps or (axes and axis not in axes)]
    keys = {"mode": mode} | ({"axes": list_text(axes)} if axes else {})
    return Case("reduce", keys | ({"keep": "yes"} if keeps else {}), [source], layer.result(shape))
