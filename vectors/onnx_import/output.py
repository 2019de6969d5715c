"""Writes vector folders and case files, each either whole or not at all."""

import io
import os
import re
import tempfile
from pathlib import Path

import numpy as np

from .tensor import Array, BadInput

STORED_ARRAY = re.compile(r"(input|output)\d+\.npy")


def printable(text: str) -> str:
    """Keeps a name on one line and free of terminal controls."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def comment(text: str) -> str:
    return f"# {printable(text)}\n"


def npy_bytes(values: Array) -> bytes:
    """Given a file instead, numpy.save overlooks a failure to write the last buffer."""
    buffer = io.BytesIO()
    np.save(buffer, np.ascontiguousarray(values, np.uint8 if values.dtype == bool else None))
    return buffer.getvalue()


class Output:
    def __init__(self, folder: Path, force: bool) -> None:
        self.folder = folder
        self.force = force
        self.taken: set[str] = set()

    def claim(self, name: str, ending: str = "") -> Path:
        """A path in the folder that is safe in a shell and that this run has not used."""
        stem = re.sub(r"^[.-]|[^A-Za-z0-9._-]", "_", name)[:200]
        unique, repeat = stem + ending, 1
        while unique.lower() in self.taken:
            repeat += 1
            unique = f"{stem}-{repeat}{ending}"
        self.taken.add(unique.lower())
        path = self.folder / unique
        if os.path.lexists(path) and not self.force:
            raise BadInput(f"{path} exists; --force replaces it")
        self.folder.mkdir(parents=True, exist_ok=True)
        return path

    def staging(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix=".import-", dir=self.folder)

    def write_cases(self, name: str, text: str) -> None:
        path = self.claim(name, "-cases.txt")
        with self.staging() as staging:
            staged = Path(staging, "cases")
            staged.write_text(text, encoding="utf-8")
            staged.replace(path)

    def write_vector(self, name: str, text: str, arrays: dict[str, Array]) -> None:
        path = self.claim(name)
        with self.staging() as staging:
            staged = Path(staging, "vector")
            staged.mkdir()
            for file, values in arrays.items():
                (staged / file).write_bytes(npy_bytes(values))
            # A folder is a vector only once it has this file, so it comes last.
            (staged / "case.txt").write_text(text, encoding="utf-8")
            if os.path.lexists(path):
                replace_vector(path, staged, list(arrays))
            else:
                staged.rename(path)


def replace_vector(path: Path, staged: Path, arrays: list[str]) -> None:
    """Keeps the files that are no part of a vector."""
    if path.is_symlink() or not path.is_dir():
        raise BadInput(f"{path} exists and is not a folder")
    (path / "case.txt").unlink(missing_ok=True)
    for file in path.iterdir():
        if STORED_ARRAY.fullmatch(file.name):
            file.unlink()
    for name in (*arrays, "case.txt"):
        (staged / name).replace(path / name)
