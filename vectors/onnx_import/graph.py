"""Works out the type and shape of every tensor in a model."""

import math
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from onnx import AttributeProto, ModelProto, NodeProto, TensorProto, ValueInfoProto, helper

from .constants import constant, deciding_inputs, with_values
from .converters import convert, declining_malformed
from .files import to_tensor
from .inference import declared_tensor, infer_outputs
from .layer import Layer
from .tensor import BadInput, Declined, Malformed, Shape, Tensor

STANDARD_DOMAINS = ("", "ai.onnx")
QUANTIZERS = ("QuantizeLinear", "DequantizeLinear")


def op_of(node: NodeProto) -> str:
    """ONNX Runtime's own quantizers are the standard ones, with more types."""
    is_standard = node.domain in STANDARD_DOMAINS or (node.domain == "com.microsoft"
                                                      and node.op_type in QUANTIZERS)
    return str(node.op_type) if is_standard else f"{node.domain}.{node.op_type}"


def free_inputs(model: ModelProto) -> list[ValueInfoProto]:
    """Old models list their initializers as inputs too."""
    initializers = {proto.name for proto in model.graph.initializer}
    return [info for info in model.graph.input if info.name not in initializers]


def described_input(info: ValueInfoProto, shapes: dict[str, Shape]) -> Tensor:
    """An input of the shape that the user or the model gives it. An open batch size is 1."""
    declared = info.type.tensor_type
    if info.name in shapes:
        return Tensor(declared.elem_type, shapes[info.name])
    sizes = [size.dim_value if size.HasField("dim_value") else -1 for size in declared.shape.dim]
    if not declared.HasField("shape") or min(sizes[1:], default=0) < 0:
        raise BadInput(f"the shape of input {info.name} is open; give --shape {info.name}=SHAPE")
    return Tensor(declared.elem_type, tuple(1 if size < 0 else size for size in sizes))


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
        self.lost: dict[str, str] = {}  # Why the shape of a tensor is unknown.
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
                why = f", since {self.lost[name]}" if name in self.lost else ""
                raise Declined(f"the shape of its input {name} is unknown{why}")
        attributes = {proto.name: self.attribute(proto) for proto in node.attribute}
        return Layer(op_of(node), self.opset, attributes,
                     [self.tensors.get(name) for name in node.input],
                     [name for name in node.output if name],
                     tuple(i for i, name in enumerate(node.input) if name in self.constants))

    def add(self, node: NodeProto) -> None:
        for name in node.input:
            self.consumers[name].append(node)
        inputs = deciding_inputs(node)
        is_constant = inputs is not None and self.constants.issuperset(inputs)
        if is_constant:
            self.constants.update(node.output)
        found: dict[str, Tensor] = {}
        why = f"onnx cannot infer it for this {op_of(node)}"
        try:
            with declining_malformed():
                found = node_outputs(node, self.layer(node), is_constant)
        except Declined as reason:
            why = next((self.lost[name] for name in node.input if name in self.lost), str(reason))
        for name in node.output:
            if tensor := found.get(name) or self.declared.get(name):
                self.tensors[name] = tensor
            elif name:
                self.lost[name] = why


def node_outputs(node: NodeProto, layer: Layer, is_constant: bool) -> dict[str, Tensor]:
    first = layer.outputs[0]
    if layer.op in ("Constant", "Identity"):
        return {first: constant(layer) if layer.op == "Constant" else layer.input()}
    try:
        case = convert(layer)
        outputs = {name: Tensor(result.element, result.shape)
                   for name, result in zip(layer.outputs, (case.result, *case.further_results))}
    except Malformed:
        raise  # ONNX's inference trusts its input, and would divide by a stride of 0.
    except Declined:
        outputs = infer_outputs(node, layer)
    # In a test, shapes may come from the inputs' values too.
    if first in outputs and (is_constant or (outputs[first].element == TensorProto.INT64
                                             and deciding_inputs(node))):
        with suppress(Declined), declining_malformed():
            outputs[first] = with_values(node, layer, outputs[first])
    return outputs
