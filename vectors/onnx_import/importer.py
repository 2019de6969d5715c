"""Imports one model: as vectors if it is one layer with test data, else as case lines."""

import itertools
import math
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from onnx import NodeProto, TensorProto

from .case import Case, case_line
from .files import read_model
from .folding import Group, find_layers, group_case
from .graph import Graph, described_input, free_inputs
from .output import Output, comment, printable
from .sources import (USUAL_NAME, data_sets, data_sets_in, read_inputs, read_named,
                      require_tensor_inputs)
from .tensor import Array, BadInput, Declined, Shape, Tensor, element_name, shape_text

SUMMING_MODES = ("avg", "mean", "sum")


def report(text: str) -> None:
    print(printable(text), file=sys.stderr)


def describe(tensor: Tensor) -> str:
    return f"{element_name(tensor.element)} {shape_text(tensor.shape)}"


def stored_form(element: int, values: Array) -> Array:
    if element != TensorProto.BFLOAT16:
        return values
    return (np.ascontiguousarray(values).view(np.uint32) >> 16).astype(np.uint16)


def stored_arrays(case: Case, outputs: list[Tensor]) -> dict[str, Array]:
    if describe(outputs[0]) != describe(case.result):
        raise Declined(f"the stored output is {describe(outputs[0])}, "
                       f"but the op gives {describe(case.result)}"
                       + (case.remark and f": {case.remark}"))
    arrays = {}
    numbers = (index for index in itertools.count() if index not in case.absent_inputs)
    for index, tensor in zip(numbers, case.inputs):
        if tensor.values is None:
            raise Declined(f"the values of input {index} are not stored in a form that fits")
        arrays[f"input{index}.npy"] = stored_form(tensor.element, tensor.values)
    results = (case.result, *case.further_results)
    for index, (tensor, result, arrange) in enumerate(zip(outputs, results, case.arrangers)):
        if tensor.values is None or tensor.values.size != math.prod(result.shape):
            raise Declined(f"output {index} is {describe(tensor)}, which does not fit the op")
        arrays[f"output{index}.npy"] = stored_form(tensor.element, arrange(tensor.values))
    return arrays


def read_outputs(graph: Graph, group: Group, data_set: Path) -> list[Tensor]:
    stored = read_named(data_set, "output", graph.outputs, graph.outputs)
    for name in group.outputs:
        if name not in stored:
            raise BadInput(f"{data_set} lacks the output {name}")
    return [stored[name] for name in group.outputs]


class Importer:
    def __init__(self, output: Output | None, shapes: dict[str, Shape]) -> None:
        self.output = output
        self.shapes = shapes
        self.unused_shapes = set(shapes)
        self.counts: Counter[str] = Counter()

    def decline(self, where: str, node: NodeProto, reason: Declined) -> None:
        self.counts["declined"] += 1
        report(f"{where}: declined: {node.op_type}: {reason}")

    def import_model(self, path: Path) -> None:
        model = read_model(path)
        inputs = free_inputs(model)
        folder = path.parent
        name = folder.resolve().name if path.name == USUAL_NAME else path.stem
        try:
            require_tensor_inputs(model)
        except Declined as reason:
            self.decline(name, model.graph.node[0], reason)
            return
        wants_lines = self.output is None or any(info.name in self.shapes for info in inputs)
        sets = [] if wants_lines and path.name != USUAL_NAME else data_sets(path)
        if not sets:
            if not wants_lines and data_sets_in(folder):
                report(f"{name}: the test data beside it is taken only for a {USUAL_NAME}, "
                       "since the folder has several models")
            self.unused_shapes -= {info.name for info in inputs}
            described = {info.name: described_input(info, self.shapes) for info in inputs}
            self.import_layers(name, Graph(model, folder, described))
        for data_set in sets:
            graph = Graph(model, folder, read_inputs(model, data_set))
            layers = list(find_layers(graph))
            if len(layers) != 1:
                report(f"{name}: gives case lines, since a vector is one layer and it has "
                       f"{len(layers)}")
                self.import_layers(name, graph)
                return
            suffix = "-" + data_set.name.removeprefix("test_data_set_") if len(sets) > 1 else ""
            self.import_vector(name + suffix, graph, layers[0], data_set)

    def import_vector(self, name: str, graph: Graph, group: Group, data_set: Path) -> None:
        if self.output is None:
            raise BadInput("a test folder needs --out DIR")
        try:
            case = group_case(graph, group)
            multiplies = "bias" in case.keys or case.op == "matmul"
            if group.tail and (multiplies or case.keys.get("mode") in SUMMING_MODES):
                case.keys["sums"] = "float"  # As the graph spells it out.
            case.keys |= case.stored_contract
            line = case_line(case)
            arrays = stored_arrays(case, read_outputs(graph, group, data_set))
        except Declined as reason:
            self.decline(name, group.node, reason)
            return
        origin = comment(f"ONNX test {name}: {group.node.op_type}, opset {graph.opset}")
        self.output.write_vector(name, f"{origin}{line}\n", arrays)
        self.counts["vectors"] += 1

    def import_layers(self, name: str, graph: Graph) -> None:
        text, lines = comment(f"The layers of the ONNX model {name}"), 0
        for group in find_layers(graph):
            # Protobuf gives bytes for a name that is not UTF-8.
            label = group.node.name or ", ".join(map(str, group.outputs))
            try:
                case = group_case(graph, group)
                line = case_line(case)
                text += comment(f"{label}: {group.node.op_type}")
                if case.remark:
                    report(f"{name}: {label}: {case.remark}")
                    text += comment(case.remark)
                text += f"{line}\n"
                lines += 1
            except Declined as reason:
                self.decline(f"{name}: {label}", group.node, reason)
                text += comment(f"{label}: declined: {group.node.op_type}: {reason}")
        if self.output is None:
            print(text, end="", flush=True)
        elif lines > 0:
            self.output.write_cases(name, text)
        self.counts["case lines"] += lines
