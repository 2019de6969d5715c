"""The geometry that pooling and convolution share."""

from collections.abc import Sequence
from dataclasses import dataclass

from .case import list_text
from .layer import Layer
from .tensor import Declined, Malformed, Shape, Tensor, shape_text


@dataclass
class Geometry:
    keys: dict[str, str]
    remark: str  # Where runtimes give another shape.
    positions: Shape  # One size per spatial axis of the ONNX output.


def as_image(tensor: Tensor) -> Tensor:
    """Gives a tensor with one spatial axis a height of 1."""
    rank = len(tensor.shape)
    if rank not in (3, 4):
        raise Declined(f"twincheck's windows have 1 or 2 axes, not {max(rank - 2, 0)}")
    return tensor.reshaped((*tensor.shape[:2], *pair(tensor.shape[2:], 1)))


def pair(values: Sequence[int], filler: int) -> Shape:
    return (filler, *values)[-2:]


def automatic_padding(mode: str, size: int, extent: int, stride: int) -> tuple[int, int]:
    if mode not in ("VALID", "SAME_UPPER", "SAME_LOWER"):
        raise Declined(f"auto_pad {mode} is unknown")
    total = 0 if mode == "VALID" else max((size - 1) // stride * stride + extent - size, 0)
    before = total // 2 if mode == "SAME_UPPER" else total - total // 2
    return before, total - before


def count_positions(size: int, extent: int, stride: int, pads: tuple[int, int], ceil: bool) -> int:
    room = size + sum(pads) - extent
    if size == 0 or room < 0:
        raise Declined("the window is larger than the padded input, or the input is empty")
    steps = -(-room // stride) if ceil else room // stride
    return steps if ceil and steps * stride >= size + pads[0] else steps + 1


def geometry(layer: Layer, window: Sequence[int]) -> Geometry:
    sizes = layer.input().shape[2:]
    axes = len(sizes)
    strides = layer.attributes.get("strides", [1] * axes)
    dilations = layer.attributes.get("dilations", [1] * axes)
    given = layer.attributes.get("pads", [0] * 2 * axes)
    if min(*window, *strides, *dilations) < 1 or min(given) < 0:
        raise Malformed("a window, stride or dilation is below 1, or a pad below 0")
    mode = layer.attributes.get("auto_pad") or "NOTSET"
    # The specification's sizes under auto_pad are the same with ceil_mode as without.
    asks_ceil = bool(layer.attributes.get("ceil_mode", 0))
    ceil, remark = asks_ceil and mode == "NOTSET", ""

    pads, positions = [], []
    for axis, size in enumerate(sizes):
        extent = (window[axis] - 1) * dilations[axis] + 1
        pads.append((given[axis], given[axis + axes]) if mode == "NOTSET"
                    else automatic_padding(mode, size, extent, strides[axis]))
        positions.append(count_positions(size, extent, strides[axis], pads[axis], ceil))
        if positions[axis] != count_positions(size, extent, strides[axis], pads[axis], asks_ceil):
            remark = (f"auto_pad={mode} ignores ceil_mode, as specified; "
                      "ONNX Runtime gives a larger output")

    keys = {"stride": shape_text(pair(strides, 1)), "dilation": shape_text(pair(dilations, 1)),
            "pad": ",".join(map(list_text, [(0, 0), *pads][-2:]))}
    keys = {key: value for key, value in keys.items() if value not in ("1x1", "0,0,0,0")}
    return Geometry(keys | ({"round": "ceil_inside"} if ceil else {}), remark, tuple(positions))
