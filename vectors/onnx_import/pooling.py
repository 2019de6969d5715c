"""Converters to pool2d, which keeps ONNX's NCHW layout."""

import math

import numpy as np
from onnx import TensorProto

from .case import Case
from .layer import Layer
from .sliding import as_image, geometry, pair
from .tensor import Array, Declined, Shape, Tensor, shape_text


def pool_case(layer: Layer, keys: dict[str, str], positions: Shape, shape: Shape) -> Case:
    image = as_image(layer.input())
    keys = {"mode": "max" if "Max" in layer.op else "avg", "layout": "nchw"} | keys
    stored_shape = (*image.shape[:2], *pair(positions, 1))
    return Case("pool2d", keys | layer.clamp_keys(), [image], layer.result(shape),
                [lambda values: values.reshape(stored_shape)])


def windowed_pool(layer: Layer) -> Case:
    batch, channels, height, width = as_image(layer.input()).shape
    window = layer.attributes["kernel_shape"]
    sliding = geometry(layer, window)
    keys = {"window": shape_text(pair(window, 1))} | sliding.keys
    if layer.attributes.get("count_include_pad", 0):
        keys["count"] = "include"
    case = pool_case(layer, keys, sliding.positions, (batch, channels, *sliding.positions))
    case.terms, case.remark = math.prod(window), sliding.remark

    def indices_in_plane(indices: Array) -> Array:
        """ONNX counts from the start of the tensor, and by columns under storage_order."""
        offsets = indices % (height * width)
        if layer.attributes.get("storage_order", 0):
            offsets = offsets % height * width + offsets // height
        return case.arrangers[0](offsets.astype(np.int32))

    if len(layer.outputs) > 1:
        case.keys["indices"] = "yes"
        case.further_results = [Tensor(TensorProto.INT64, case.result.shape)]
        case.arrangers.append(indices_in_plane)
    return case


def global_pool(layer: Layer) -> Case:
    shape = layer.input().shape
    if 0 in shape[2:]:
        raise Declined("the window is empty")
    kept = (1,) * (len(shape) - 2) if layer.attributes.get("keepdims", 1) else ()
    return pool_case(layer, {"window": "global"}, (1, 1), (*shape[:2], *kept))
