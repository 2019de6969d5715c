"""The output shapes of nodes that have no case."""

import onnx
from onnx import NodeProto, TensorProto, ValueInfoProto, checker, helper, numpy_helper

from .layer import Layer
from .quantization import dequantized_element, quantized_element
from .sliding import geometry
from .tensor import Declined, Tensor

MOST_SHAPE_VALUES = 64
KNOWN_OPSET: int = onnx.defs.onnx_opset_version()

# A node of a later opset than the installed onnx knows has the shapes that it had before, if it is
# still valid there. That was checked up to this opset, and holds but for the ops below.
CHECKED_OPSET = 27
REDEFINED = {"DFT": 20}

# Their first output is like their first input.
KEEPING_SHAPE = ("Gelu", "GroupNormalization", "Mish", "RMSNormalization", "RotaryEmbedding",
                 "Swish")
# Later attributes that change no shape: at any value, or at this one.
HARMLESS = {"antialias": None, "saturate": None, "num_outputs": None,
            "keep_aspect_ratio_policy": "stretch"}


def declared_tensor(info: ValueInfoProto) -> Tensor | None:
    """None unless the type and every size are given."""
    declared = info.type.tensor_type
    sizes = [size.dim_value if size.HasField("dim_value") else -1 for size in declared.shape.dim]
    if not declared.HasField("shape") or min(sizes, default=0) < 0:
        return None
    return Tensor(declared.elem_type, tuple(sizes))


def own_outputs(layer: Layer) -> list[Tensor]:
    """Where releases of onnx differ, or depart from the operator's specification."""
    if layer.op in KEEPING_SHAPE:
        return [layer.input().like(layer.input().shape)]
    if layer.op == "QuantizeLinear":
        return [Tensor(quantized_element(layer), layer.input().shape)]
    if layer.op == "DequantizeLinear":
        return [Tensor(dequantized_element(layer), layer.input().shape)]
    if layer.op in ("AveragePool", "LpPool", "MaxPool"):
        positions = geometry(layer, layer.attributes["kernel_shape"]).positions
        shape = (*layer.input().shape[:2], *positions)
        return [Tensor(layer.input().element, shape), Tensor(TensorProto.INT64, shape)]
    return []


def in_known_opset(node: NodeProto, layer: Layer) -> NodeProto:
    """The node as the installed onnx would have it. Declines if that is not sure to be the same."""
    if layer.opset <= KNOWN_OPSET:
        return node
    older = helper.make_node(node.op_type, node.input, node.output)
    older.attribute.extend(
        proto for proto in node.attribute
        if proto.name not in HARMLESS or HARMLESS[proto.name] not in (None,
                                                                      layer.attributes[proto.name]))
    if KNOWN_OPSET < 18 and layer.op.startswith("Reduce") and layer.op != "ReduceSum":
        if axes := layer.integers(1, "axes"):  # Until then they were an attribute.
            older.attribute.append(helper.make_attribute("axes", axes))
        del older.input[1:]
        if axes or not layer.attributes.get("noop_with_empty_axes", 0):
            kept = [proto for proto in older.attribute if proto.name != "noop_with_empty_axes"]
            del older.attribute[:]
            older.attribute.extend(kept)
    # From 1.12 on, each release has brought one opset.
    unknown = Declined(f"onnx {onnx.__version__} does not know {layer.op} as opset {layer.opset} "
                       f"has it; onnx 1.{layer.opset - 5} or later does")
    if layer.opset > CHECKED_OPSET or KNOWN_OPSET < REDEFINED.get(layer.op, 0) <= layer.opset:
        raise unknown
    try:
        checker.check_node(older)
    except checker.ValidationError as error:
        raise unknown from error
    return older


def ask_onnx(node: NodeProto, layer: Layer) -> dict[str, Tensor]:
    """About one node, so that one that it does not know spoils no other."""
    if layer.op != node.op_type:
        raise Declined(f"onnx does not know the shapes of {layer.op}")
    graph = helper.make_graph([in_known_opset(node, layer)], "node", [], [])
    for name, tensor in dict(zip(node.input, layer.inputs)).items():
        if tensor is not None:
            graph.input.append(helper.make_tensor_value_info(name, tensor.element, tensor.shape))
            if (tensor.values is not None and tensor.values.size <= MOST_SHAPE_VALUES
                    and tensor.element != TensorProto.BFLOAT16):
                graph.initializer.append(numpy_helper.from_array(tensor.values, name))
    opset = helper.make_opsetid("", min(layer.opset, KNOWN_OPSET))
    try:
        model = onnx.shape_inference.infer_shapes(helper.make_model(graph, opset_imports=[opset]))
    except (RuntimeError, checker.ValidationError, onnx.shape_inference.InferenceError):
        return {}
    return {info.name: tensor for info in model.graph.value_info
            if (tensor := declared_tensor(info))}


def infer_outputs(node: NodeProto, layer: Layer) -> dict[str, Tensor]:
    return dict(zip(node.output, own_outputs(layer))) or ask_onnx(node, layer)
