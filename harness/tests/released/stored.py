"""Reads the files that release 0.1.0 wrote."""

import hashlib
from pathlib import Path

HERE = Path(__file__).parent


def rows(name):
    lines = (HERE / name).read_text().splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def digest(vector, prefix):
    """Of a vector's inputs or outputs, in order."""
    contents = b"".join(path.read_bytes() for path in sorted(vector.glob(f"{prefix}?.npy")))
    return hashlib.sha256(contents).hexdigest()[:12]


def describe(vector):
    """A row of cases.tsv."""
    lines = (vector / "case.txt").read_text().splitlines()
    (printed,) = (line for line in lines if not line.startswith("#"))
    return [vector.name, digest(vector, "input"), digest(vector, "output"), printed]


def members(value, path=""):
    """The path and JSON type of every value in a report."""
    kinds = {dict: "object", list: "array", str: "string", bool: "boolean", type(None): "null"}
    found = {f"{path}:{kinds.get(type(value), 'number')}"}
    if isinstance(value, dict):
        found.update(*(members(item, f"{path}.{name}") for name, item in value.items()))
    elif isinstance(value, list):
        found.update(*(members(item, f"{path}[]") for item in value))
    return found
