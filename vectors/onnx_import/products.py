"""Converters to matmul and attention."""

import math

import numpy as np
from onnx import TensorProto

from . import weighted
from .case import Case, real_text
from .layer import Layer
from .tensor import FLOATS, Array, Declined, Malformed, Shape, Tensor, element_name, shape_text

QUERY, KEY, VALUE, MASK, PAST_KEY, PAST_VALUE, LENGTHS = range(7)


def matmul(layer: Layer) -> Case:
    """A constant matrix on the right is weights, which a kernel may pack ahead."""
    left, right = layer.input(0), layer.input(1)
    per_axis = right.quantization is not None and len(right.quantization.scales) > 1
    fits = right.element == left.element != TensorProto.INT16 and not (per_axis or layer.clamp)
    if len(right.shape) == 2 and (1 in layer.constant_inputs or not fits):
        return weighted.matrix_product(layer)
    layer.require_real_numbers()
    if not fits:
        raise Declined("matmul takes floats or bytes of one type, with one scale each and no clamp")
    if left.shape[-1] != right.shape[max(-2, -len(right.shape))]:
        raise Malformed("its inputs differ in depth")
    columns = right.shape[-1:] if len(right.shape) > 1 else ()
    shape = (*np.broadcast_shapes(left.shape[:-2], right.shape[:-2]), *left.shape[-2:-1], *columns)
    return Case("matmul", {}, [left, right], layer.result(shape), terms=left.shape[-1],
                arrangers=[lambda values: values.reshape(shape or (1,))])


def after_past(past: Tensor | None, new: Tensor) -> Tensor:
    """The whole cache, in the layout of the new keys or values. The past always has rank 4."""
    if past is None:
        return new
    if len(new.shape) == 3:
        batch, heads, length, depth = past.shape
        past = past.transposed((0, 2, 1, 3)).reshaped((batch, length, heads * depth))
    shape = (*new.shape[:-2], past.shape[-2] + new.shape[-2], new.shape[-1])
    if past.values is None or new.values is None:
        return new.like(shape)
    return Tensor(new.element, shape, np.concatenate((past.values, new.values), -2))


def given_mask(layer: Layer, keys: int) -> Tensor | None:
    """ONNX pads a short mask, and so hides the last keys."""
    mask = layer.optional(MASK)
    if mask is None:
        return None
    if mask.element not in (TensorProto.BOOL, layer.input().element):
        raise Declined(f"its mask is {element_name(mask.element)}: not bool, or the query's type")
    shape = (*mask.shape[:-1], keys)
    if mask.values is None:
        return mask.like(shape)
    padding = [(0, whole - own) for whole, own in zip(shape, mask.shape)]
    hidden = False if mask.element == TensorProto.BOOL else -np.inf
    return Tensor(mask.element, shape, np.pad(mask.values, padding, constant_values=hidden))


def visibility(layer: Layer, queries: int, keys: int) -> tuple[str | None, Array | None]:
    """What causality, sliding windows and the lengths of a padded cache leave each query to see:
    as the key `causal` if that can say it, or else as a mask."""
    past, lengths = layer.optional(PAST_KEY), layer.optional(LENGTHS)
    left, right = (layer.attributes.get(f"{side}_window_size", -1) for side in ("left", "right"))
    right = 0 if layer.attributes.get("is_causal", 0) else right
    start = 0 if past is None else past.shape[2]
    if lengths is None and left < 0 and right < 0:
        return None, None
    if lengths is None and left < 0 and right == 0 and start in (0, keys - queries):
        return "bottom_right" if start else "top_left", None
    if queries * keys * (1 if lengths is None else lengths.shape[0]) > 2**26:
        raise Declined("its mask is past the limit of 2^26 elements")
    key, place = np.arange(keys), np.arange(queries)[:, None] + start
    visible = np.ones(keys, bool)
    if lengths is not None:
        # A case line keeps only the mask's shape, so unknown lengths may as well be full.
        ends = np.full(lengths.shape, keys) if lengths.values is None else lengths.values
        ends = ends.reshape(-1, 1, 1, 1)
        visible, place = key < ends, place + ends - queries
    if left >= 0:
        visible = visible & (key >= place - left)
    if right >= 0:
        visible = visible & (key <= place + right)
    return None, visible


def boolean_mask(given: Tensor | None, visible: Array | None) -> Tensor | None:
    parts = [] if visible is None else [Tensor(TensorProto.BOOL, visible.shape, visible)]
    parts += [] if given is None else [given]
    if not parts:
        return None
    shape = np.broadcast_shapes(*(part.shape for part in parts))
    if any(part.values is None for part in parts):
        return Tensor(TensorProto.UINT8, shape)
    values = np.ones(shape, np.uint8)
    for part in parts:
        values &= np.asarray(part.values, np.uint8)
    return Tensor(TensorProto.UINT8, shape, values)


def head_counts(layer: Layer) -> tuple[int, int]:
    query, key = layer.input(QUERY), layer.input(KEY)
    if len(query.shape) == 4:
        return query.shape[1], key.shape[1]
    return layer.attributes["q_num_heads"], layer.attributes["kv_num_heads"]


def output_shape(layer: Layer, query: Shape, key: Shape, value: Shape) -> Shape:
    heads, key_heads = head_counts(layer)
    folded, key_folded = (heads, key_heads) if len(query) == 3 else (1, 1)
    if (len(query) not in (3, 4) or key[:-1] != value[:-1] or key[0] != query[0]
            or len(key) != len(query) or heads % key_heads or query[-1] % folded
            or value[-1] % key_folded or key[-1] * folded != query[-1] * key_folded):
        raise Malformed("its query, key and value do not fit one another")
    return (*query[:-1], value[-1] // key_folded * folded)


def score_keys(layer: Layer) -> dict[str, str]:
    scale, softcap = layer.attributes.get("scale"), layer.finite("softcap", 0)
    if scale is not None and not 0 < scale < np.inf:
        raise Declined("attention takes only a positive scale")
    return (({} if scale is None else {"scale": real_text(scale)})
            | ({"softcap": real_text(softcap)} if softcap > 0 else {}))


def attention(layer: Layer) -> Case:
    """Only the first output is imported. The present key and value are the case's own inputs."""
    query = layer.input(QUERY)
    key = after_past(layer.optional(PAST_KEY), layer.input(KEY))
    value = after_past(layer.optional(PAST_VALUE), layer.input(VALUE))
    if query.element not in FLOATS or {key.element, value.element} != {query.element}:
        raise Declined("attention takes a query, a key and a value of one float type")
    precision = layer.attributes.get("softmax_precision")
    if precision == TensorProto.BFLOAT16:
        raise Declined("no contract allows for a softmax in bfloat16")
    shape = output_shape(layer, query.shape, key.shape, value.shape)
    heads, length = head_counts(layer)[0], key.shape[-2]
    causal, visible = visibility(layer, query.shape[-2], length)
    given = given_mask(layer, length)
    bias = given if given is not None and given.element != TensorProto.BOOL else None
    mask = boolean_mask(given if bias is None else None, visible)

    keys = {"heads": str(heads)} if len(shape) == 3 else {}
    keys |= score_keys(layer) | ({"causal": causal} if causal else {})
    scores = (shape[0], heads, shape[-2], length)
    later = {index: tensor for index, tensor in ((3, bias), (4, mask)) if tensor is not None}
    for index, tensor in later.items():
        if np.broadcast_shapes(tensor.shape, scores) != scores:
            raise Malformed("its mask does not broadcast to the scores")
        keys |= {"bias" if index == 3 else "mask": "yes", f"shape{index}": shape_text(tensor.shape)}
    # As twincheck counts it, an exponential is 16 multiply-adds.
    work = length * (query.shape[-1] + shape[-1] + 16 * (heads if len(shape) == 3 else 1))
    # ONNX rounds each step to the tensors' type.
    in_halves = TensorProto.FLOAT16 in (query.element, precision)
    contract = {"math": "f16"} if in_halves else {}
    contract |= {"probabilities": "narrow"} if query.element == TensorProto.BFLOAT16 else {}
    return Case("attention", keys, [query, key, value, *later.values()], layer.result(shape),
                absent_inputs=[3] if bias is None else [],
                terms=math.ceil(work / max(shape[-1], 1)),
                shaped_inputs=3, stored_contract=contract)
