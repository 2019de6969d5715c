"""Finds models, and the data sets of those that are tests."""

import os
from collections.abc import Iterator
from pathlib import Path

from onnx import ModelProto

from .files import read_tensors
from .graph import free_inputs
from .tensor import BadInput, Declined, Tensor

USUAL_NAME = "model.onnx"


def models_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir()
                  if path.suffix.lower() == ".onnx" and not path.is_dir())


def data_sets_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("test_data_set_*") if path.is_dir())


def search(source: Path, errors: list[str]) -> Iterator[Path]:
    """Follows links, to each folder once. What looks like a test and cannot be one is an error."""
    seen = set()
    for name, folders, files in os.walk(source, onerror=lambda error: errors.append(str(error)),
                                        followlinks=True):
        folder = Path(name)
        if folder.resolve() in seen:
            folders.clear()
            continue
        seen.add(folder.resolve())
        folders.sort()
        models = models_in(folder)
        errors += [f"{folder / file} is a link to nothing" for file in sorted(files)
                   if file.startswith("test") and not (folder / file).exists()]
        if not models and data_sets_in(folder):
            errors.append(f"{folder} has test data, but no .onnx file")
        yield from models


def data_sets(model: Path) -> list[Path]:
    """Those beside a model are its own if it has the usual name, or is the only one there."""
    is_owner = model.name == USUAL_NAME or models_in(model.parent) == [model]
    return data_sets_in(model.parent) if is_owner else []


def require_tensor_inputs(model: ModelProto) -> None:
    for info in model.graph.input:
        kind = info.type.WhichOneof("value")
        if kind not in (None, "tensor_type"):
            raise Declined(f"its input {info.name} has the type {kind.removesuffix('_type')}, "
                           "and cases have only tensors")


def read_named(data_set: Path, role: str, needed: list[str], every: list[str]) -> dict[str, Tensor]:
    """A file is for the tensor that it names. Without such names, the files are in order."""
    stored = read_tensors(data_set, role)
    names = [name for name, _ in stored]
    if len(set(names) & set(every)) != len(names):
        if len(needed) < len(names) != len(every):
            raise BadInput(f"{data_set} has {len(names)} {role}s without the model's names, "
                           f"and the model takes {len(needed)}")
        names = every if len(names) == len(every) else needed
    return dict(zip(names, (tensor for _, tensor in stored)))


def read_inputs(model: ModelProto, data_set: Path) -> dict[str, Tensor]:
    """They may include values that override an initializer."""
    needed = [info.name for info in free_inputs(model)]
    inputs = read_named(data_set, "input", needed, [info.name for info in model.graph.input])
    for name in needed:
        if name not in inputs:
            raise BadInput(f"{data_set} lacks the input {name}")
    return inputs
