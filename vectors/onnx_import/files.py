"""Reads ONNX files, without ONNX's checker, which refuses models newer than itself."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import ModelProto, TensorProto, numpy_helper

from .tensor import Array, BadInput, Tensor

# Newer types, such as the 8-bit floats, have no NumPy form.
READABLE = {*range(TensorProto.FLOAT, TensorProto.UINT64 + 1), TensorProto.BFLOAT16}
READABLE.remove(TensorProto.STRING)


def parse(path: Path, message: Any, what: str) -> None:
    try:
        message.ParseFromString(path.read_bytes())
    except DecodeError as error:
        raise BadInput(f"{path} is not an ONNX {what}") from error


def read_model(path: Path) -> ModelProto:
    model = onnx.ModelProto()
    parse(path, model, "model")
    if not model.graph.node:
        raise BadInput(f"{path} is not an ONNX model with nodes")
    return model


def load_external_data(proto: TensorProto, folder: Path) -> None:
    """Releases of onnx differ on links, which download caches are full of, and on errors."""
    entries = {entry.key: entry.value for entry in proto.external_data}
    location = Path(entries.get("location", ""))
    if location.is_absolute() or ".." in location.parts:
        raise BadInput(f"the data of tensor {proto.name} lies outside {folder}")
    path = folder / location
    if not path.is_file():
        raise BadInput(f"the data of tensor {proto.name}, {path}, is missing")
    with path.open("rb") as file:
        file.seek(int(entries.get("offset", 0)))
        proto.raw_data = file.read(min(int(entries.get("length", 0)) or -1, path.stat().st_size))
    proto.data_location = TensorProto.DEFAULT


def to_array(proto: TensorProto) -> Array:
    """Releases of onnx differ on bfloat16, so it is read as uint16, which is stored alike."""
    if proto.data_type != TensorProto.BFLOAT16:
        return np.asarray(numpy_helper.to_array(proto))
    bits = TensorProto()
    bits.CopyFrom(proto)
    bits.data_type = TensorProto.UINT16
    return np.asarray(to_array(bits).astype(np.uint32) << 16, np.uint32).view(np.float32)


def to_tensor(proto: TensorProto, folder: Path, most_values: float = math.inf) -> Tensor:
    shape = tuple(proto.dims)
    if proto.data_type not in READABLE or math.prod(shape) > most_values:
        return Tensor(proto.data_type, shape)
    try:
        if proto.data_location == TensorProto.EXTERNAL:
            load_external_data(proto, folder)
        return Tensor(proto.data_type, shape, to_array(proto))
    except (TypeError, ValueError) as error:
        raise BadInput(f"tensor {proto.name} in {folder} is damaged: {error}") from error


def read_tensors(folder: Path, role: str) -> list[tuple[str, Tensor]]:
    """The files ROLE_0.pb, ROLE_1.pb, ... of a data set, with the names that they hold."""
    tensors: list[tuple[str, Tensor]] = []
    while (path := folder / f"{role}_{len(tensors)}.pb").exists():
        proto = TensorProto()
        parse(path, proto, "tensor")
        tensors.append((proto.name, to_tensor(proto, folder)))
    return tensors
