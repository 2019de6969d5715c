"""Works out the type and shape of every tensor in a model."""

import math
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from onnx import AttributeProto, ModelProto, NodeProto, TensorProto, ValueInfoProto, helper

from .converters import convert, declining_malformed
from .files import to_tensor
from .inference import declared_tensor, infer_outputs, with_known_values
from .layer import Layer
from .tensor import BadInput, Declined, Malformed, Shape, Tensor

STANDARD_DOMAINS = ("", "ai.onnx")


def free_inputs(model: ModelProto) -> list[ValueInfoProto]:
    """Old models list their initializers as inputs too."""
    initializers = {proto.name for proto in model.graph.initializer}
    return [info for info in model.graph.input if info.name not in initializers]


def described_input(info: ValueInfoProto, shapes: dict[str, Shape]) -> Tensor:
    """An input of the shape that the user or the model gives it. An open batch size is 1."""
    declared = info.type.tensor_type
    if info.name in shapes:
        return Tensor(declared.elem_type, shapes[info.name])
    sizes = [size.dim_value for size in declared.shape.dim]
    if not declared.HasField("shape") or min(sizes[1:], default=1) < 1:
        raise BadInput(f"the shape of input {info.name} is open; give --shape {info.name}=SHAPE")
    return Tensor(declared.elem_type, tuple(max(size, 1) for size in sizes))


class Graph:
    def __init__(self, model: ModelProto, folder: Path, inputs: dict[str, Tensor]) -> None:
        self.folder = folder
        self.opset: int = max((entry.version for entry in model.opset_import
                               if entry.domain in STANDARD_DOMAINS), default=1)
        self.nodes: list[NodeProto] = list(model.graph.node)
        self.outputs: list[str] = [info.name for info in model.graph.output]
        # Case lines need scales and shapes, but no weights.
        has_values = any(tensor.values is not None for tensor in inputs.values())
        self.tensors = {proto.name: to_tensor(proto, folder, math.inf if has_values else 2**16)
                        for proto in model.graph.initializer}
        self.constants = set(self.tensors)  # Names whose values do not depend on the inputs'.
        self.tensors |= inputs
        self.producers = {name: node for node in self.nodes for name in node.output}
        self.consumers: dict[str, list[NodeProto]] = defaultdict(list)
        # The shapes that a model declares hold only for the input shapes that it declares.
        as_declared = all((declared_tensor(info) or inputs[info.name]).shape
                          == inputs[info.name].shape for info in free_inputs(model))
        self.declared = {info.name: tensor for info in model.graph.value_info
                         if as_declared and (tensor := declared_tensor(info))}
        for node in self.nodes:
            self.add(node)

    def attribute(self, proto: AttributeProto) -> Any:
        value = helper.get_attribute_value(proto)
        if isinstance(value, TensorProto):
            return to_tensor(value, self.folder)
        return value.decode(errors="replace") if isinstance(value, bytes) else value

    def layer(self, node: NodeProto) -> Layer:
        for name in node.input:
            if name and name not in self.tensors:
                raise Declined(f"the shape of its input {name} is unknown")
        op = node.op_type if node.domain in STANDARD_DOMAINS else f"{node.domain}.{node.op_type}"
        attributes = {proto.name: self.attribute(proto) for proto in node.attribute}
        return Layer(op, self.opset, attributes, [self.tensors.get(name) for name in node.input],
                     [name for name in node.output if name],
                     tuple(i for i, name in enumerate(node.input) if name in self.constants))

    def add(self, node: NodeProto) -> None:
        for name in node.input:
            self.consumers[name].append(node)
        found: dict[str, Tensor] = {}
        with suppress(Declined), declining_malformed():
            found = node_outputs(node, self.layer(node))
        for name in node.output:
            if tensor := found.get(name) or self.declared.get(name):
                self.tensors[name] = tensor
        if node.op_type == "Shape" or all(name in self.constants for name in node.input if name):
            self.constants.update(node.output)


def constant(layer: Layer) -> Tensor:
    (name, value), = layer.attributes.items()
    if isinstance(value, Tensor):
        return value
    if name.startswith("value_int"):
        return Tensor(TensorProto.INT64, np.shape(value), np.array(value, np.int64))
    return Tensor(TensorProto.FLOAT, np.shape(value), np.array(value, np.float32))


def node_outputs(node: NodeProto, layer: Layer) -> dict[str, Tensor]:
    first = layer.outputs[0]
    if layer.op == "Constant":
        return {first: constant(layer)}
    try:
        case = convert(layer)
        outputs = {name: Tensor(result.element, result.shape)
                   for name, result in zip(layer.outputs, (case.result, *case.further_results))}
    except Malformed:
        return {}  # ONNX's inference trusts its input, and would divide by a stride of 0.
    except Declined:
        outputs = infer_outputs(node, layer)
    if first in outputs:
        outputs[first] = with_known_values(layer, outputs[first])
    return outputs
