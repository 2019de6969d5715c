"""Finds a graph's layers. A node between DequantizeLinear and QuantizeLinear is one quantized
layer, as runtimes execute it."""

from collections.abc import Iterator
from dataclasses import dataclass

from onnx import NodeProto

from .case import Case
from .converters import CONVERTERS, convert, declining_malformed
from .elementwise import clamp_bounds
from .graph import QUANTIZERS, Graph, op_of
from .quantization import dequantize_input, quantize_output

TWO_OPERANDS = ("Add", "Conv", "Gemm", "MatMul", "Mul", "Sum")
CLAMPING = (*TWO_OPERANDS, "AveragePool", "GlobalAveragePool", "GlobalMaxPool", "MaxPool")


@dataclass
class Group:
    """A node, and those after it that fold into it: any Relu or Clip, then a QuantizeLinear."""

    node: NodeProto
    tail: list[NodeProto]

    @property
    def outputs(self) -> list[str]:
        return [name for name in (self.tail or [self.node])[-1].output if name]


def dequantizer(graph: Graph, name: str) -> NodeProto | None:
    producer = graph.producers.get(name)
    return producer if producer is not None and op_of(producer) == "DequantizeLinear" else None


def only_consumer(graph: Graph, node: NodeProto) -> NodeProto | None:
    if len(node.output) != 1 or node.output[0] in graph.outputs:
        return None
    consumers = graph.consumers[node.output[0]]
    return consumers[0] if len(consumers) == 1 and consumers[0].input[0] == node.output[0] else None


def quantized_tail(graph: Graph, node: NodeProto) -> list[NodeProto]:
    """Empty unless the node is a quantized layer."""
    operands = node.input[:2 if op_of(node) in TWO_OPERANDS else 1]
    if (op_of(node) in QUANTIZERS or op_of(node) not in CONVERTERS
            or not all(dequantizer(graph, name) for name in operands)):
        return []
    tail = []
    after = only_consumer(graph, node)
    if after is not None and op_of(after) in ("Relu", "Clip") and op_of(node) in CLAMPING:
        tail.append(after)
        after = only_consumer(graph, after)
    return [*tail, after] if after is not None and op_of(after) == "QuantizeLinear" else []


def find_layers(graph: Graph) -> Iterator[Group]:
    """Leaves out nodes that only prepare weights or shapes."""
    groups = [Group(node, quantized_tail(graph, node)) for node in graph.nodes]
    folded = {id(node) for group in groups for node in group.tail}
    quantized = {id(group.node) for group in groups if group.tail}
    for group in groups:
        node = group.node
        unneeded = all(
            name in graph.constants or (op_of(node) == "DequantizeLinear" and all(
                id(consumer) in quantized for consumer in graph.consumers[name]))
            for name in group.outputs)
        is_output = not set(group.outputs).isdisjoint(graph.outputs)
        if id(node) not in folded and (is_output or not unneeded):
            yield group


def group_case(graph: Graph, group: Group) -> Case:
    with declining_malformed():
        layer = graph.layer(group.node)
        if group.tail:
            for index, name in enumerate(group.node.input):
                is_operand = index == 0 or layer.op in TWO_OPERANDS
                if is_operand and (node := dequantizer(graph, name)):
                    layer.inputs[index] = dequantize_input(graph.layer(node))
            layer.encoding = quantize_output(graph.layer(group.tail[-1]))
        if len(group.tail) > 1:
            layer.clamp = clamp_bounds(graph.layer(group.tail[0]))
        return convert(layer)
