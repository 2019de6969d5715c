"""A tensor of an ONNX graph: always a type and a shape, and values where they are known."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

Array = NDArray[Any]
Shape = tuple[int, ...]

LARGEST = {TensorProto.FLOAT: float.fromhex("0x1.fffffep127"), TensorProto.FLOAT16: 65504.0,
           TensorProto.BFLOAT16: float.fromhex("0x1.fep127")}
FLOATS = tuple(LARGEST)


class Declined(Exception):
    """No case expresses the layer. The message says why."""


class Malformed(Declined):
    """The node breaks ONNX's own rules."""


class BadInput(Exception):
    """A file or an option cannot be used. The message says why."""


@dataclass(frozen=True)
class Quantization:
    scales: tuple[float, ...]
    zero_points: tuple[int, ...]
    axis: int = 0  # The one that several scales lie along.


@dataclass(frozen=True, eq=False)
class Tensor:
    element: int  # A TensorProto.DataType.
    shape: Shape
    values: Array | None = None  # Those of bfloat16 as float32.
    quantization: Quantization | None = None

    def like(self, shape: Iterable[int]) -> "Tensor":
        """A tensor with the same encoding and unknown values."""
        return replace(self, shape=tuple(shape), values=None)

    def reshaped(self, shape: Iterable[int]) -> "Tensor":
        sizes = tuple(shape)
        values = None if self.values is None else self.values.reshape(sizes)
        return replace(self, shape=sizes, values=values)

    def transposed(self, order: Sequence[int]) -> "Tensor":
        quantization = self.quantization
        if quantization is not None:
            quantization = replace(quantization, axis=order.index(quantization.axis))
        values = None if self.values is None else np.transpose(self.values, order)
        return Tensor(self.element, tuple(self.shape[axis] for axis in order), values, quantization)


def element_name(element: int) -> str:
    known = element in TensorProto.DataType.values()
    return str(TensorProto.DataType.Name(element)).lower() if known else f"number {element}"


def shape_text(shape: Iterable[int]) -> str:
    """A scalar becomes one element, since cases start at rank 1."""
    return "x".join(map(str, shape)) or "1"


def positive_axis(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise Declined(f"axis {axis} does not exist at rank {rank}")
    return axis % rank
