"""One ONNX node as the converters see it, with any quantization folded into its tensors."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .case import real_text
from .tensor import FLOATS, Array, Declined, Tensor, element_name


@dataclass
class Layer:
    op: str
    opset: int
    attributes: dict[str, Any]
    inputs: list[Tensor | None]  # None where an optional one is left out.
    outputs: list[str]
    constant_inputs: tuple[int, ...] = ()  # Those that are weights, by number.
    encoding: Tensor | None = None  # The type and quantization of a quantized output.
    clamp: tuple[float, float] | None = None

    def optional(self, index: int) -> Tensor | None:
        return self.inputs[index] if index < len(self.inputs) else None

    def input(self, index: int = 0) -> Tensor:
        tensor = self.optional(index)
        if tensor is None:
            raise Declined(f"input {index} is missing")
        return tensor

    def parameter(self, index: int, name: str) -> Array | None:
        """What older opsets hold in the attribute `name`, and newer ones in input `index`."""
        if name in self.attributes:
            return np.asarray(self.attributes[name]).reshape(-1)
        tensor = self.optional(index)
        if tensor is None:
            return None
        if tensor.values is None:
            raise Declined(f"its {name} is known only when the model runs")
        return tensor.values.reshape(-1)

    def integers(self, index: int, name: str) -> list[int]:
        values = self.parameter(index, name)
        return [] if values is None else [int(value) for value in values]

    def real(self, index: int, name: str, default: float) -> float:
        values = self.parameter(index, name)
        return default if values is None else float(values[0])

    def finite(self, name: str, default: float) -> float:
        value = float(self.attributes.get(name, default))
        if not math.isfinite(value):
            raise Declined(f"its {name} is {value}")
        return value

    def result(self, shape: Iterable[int]) -> Tensor:
        return (self.encoding or self.input()).like(shape)

    def clamp_keys(self) -> dict[str, str]:
        return {} if self.clamp is None else {"clamp": ",".join(map(real_text, self.clamp))}

    def require_real_numbers(self) -> None:
        """For arithmetic, where ONNX's plain integers wrap and twincheck's saturate."""
        tensor = self.input()
        if tensor.element not in FLOATS and tensor.quantization is None:
            raise Declined(f"twincheck has no arithmetic on plain {element_name(tensor.element)}")
