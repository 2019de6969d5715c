"""`twincheck verify` on folders as people bring them, written by NumPy."""

import json
import pickle
import shutil
import unittest
from pathlib import Path
from typing import Any

import numpy as np

from vector_support import VectorTest

DATA = np.arange(24, dtype=np.float32).reshape(2, 3, 4) / 4 - 3
FLOOR = "floor type=f32 shape=2x3x4"


class Folders(VectorTest):
    def vector(self, name: str, line: str, source: Any, result: Any) -> Path:
        folder = self.out / name
        folder.mkdir(parents=True)
        (folder / "case.txt").write_text(line)
        np.save(folder / "input0.npy", source)
        np.save(folder / "output0.npy", result)
        return folder

    def test_every_form_of_npy_reads_alike(self) -> None:
        types = {"f32": "f4", "f16": "f2", "s32": "i4", "qs16 in_q=1,0": "i2", "qs8 in_q=1,0": "i1"}
        forms = [(version, order, endian)
                 for version in (1, 2, 3) for order in (np.array, np.asfortranarray)
                 for endian in "<>"]
        for name, code in types.items():
            plain = (DATA * 4).astype(code)
            for number, (version, order, endian) in enumerate(forms):
                folder = self.vector(f"{code}/{number}", f"copy shape=2x3x4 type={name}", 0, plain)
                with open(folder / "input0.npy", "wb") as stream:
                    np.lib.format.write_array(stream, order(plain.astype(endian + code)),
                                              version=(version, 0))  # type: ignore[no-untyped-call]
        self.verify(len(types) * len(forms), 0)

    def test_bad_vectors_are_explained_and_stop_nothing(self) -> None:
        result = np.floor(DATA)
        self.vector("dtype", FLOOR, DATA.astype(float), result)
        self.vector("shape", FLOOR, DATA, result.ravel())
        self.vector("objects", FLOOR, DATA.astype(object), result)
        self.vector("line", "floor type=f32 shap=2x3x4", DATA, result)
        self.vector("lines", f"{FLOOR}\n{FLOOR}", DATA, result)
        self.vector("whole", f"\ufeff# comment\r\n\r\n{FLOOR.upper()} # more\r\n", DATA, result)
        short = self.vector("short", FLOOR, DATA, result) / "input0.npy"
        short.write_bytes(short.read_bytes()[:-1])
        (self.vector("pickle", FLOOR, DATA, result) / "input0.npy").write_bytes(pickle.dumps(DATA))
        (self.vector("nameless", FLOOR, DATA, result) / "case.txt").unlink()
        np.save(self.vector("extra", FLOOR, DATA, result) / "output1.npy", result)
        text = self.verify(1, 9, status=2)
        for message in (
            "dtype/input0.npy: found float64 of shape (2, 3, 4); expected float32",
            "shape/output0.npy: found float32 of shape (24,); expected float32 of shape (2, 3, 4)",
            "objects/input0.npy: found an array of pickled", "line/case.txt:1: ",
            "lines/case.txt:2: found a second", "pickle/input0.npy: found a pickle",
            "short/input0.npy: the file is truncated: found 95 of the 96", "nameless/case.txt: ",
            "extra/output1.npy: the case line describes no such",
        ):
            self.assertIn(message, text)

    def test_no_vector_is_an_error(self) -> None:
        self.assertIn("found no vector", self.output(2, "verify", self.folder))
        self.assertIn("No such file", self.output(2, "verify", self.out))

    def test_the_contract_is_that_of_the_stored_output(self) -> None:
        line = "convert type=f32 shape=2 out_type=qs8 out_q=1,0"
        source, result = np.array([1.25, 2.5], "f4"), np.array([2, 3], "i1")
        self.verify(0, 1, self.vector("strict", line, source, result))
        self.verify(1, 0, self.out / "strict", "--contract", "tolerance=loose")
        self.verify(1, 0, self.vector("loose", f"{line} tolerance=loose", source, result))
        # The kernel, which rounds ties to even, is not held to this.
        self.verify(1, 0, self.vector("away", f"{line} ties=away", source, np.array([1, 3], "i1")))

    def test_a_lean_is_only_a_note(self) -> None:
        source = np.linspace(0, 100, 4001, dtype="f4")
        self.vector("truncated", "convert type=f32 shape=4001 out_type=qu8 out_q=1,0 "
                    "tolerance=loose", source, source.astype("u1"))
        self.assertIn("lean", self.verify(1, 0))

    def test_a_devices_output_is_judged_despite_its_checksum(self) -> None:
        [folder] = self.golden("activation type=f32 shape=3 fn=tanh in=0.5,1,2")
        expected = np.load(folder / "output0.npy")
        np.save(folder / "output0.npy", np.nextafter(expected, np.float32(2)))
        self.assertIn("SHA256SUMS", self.verify(1, 0))
        np.save(folder / "output0.npy", expected + np.float32(1e-3))
        self.verify(0, 1, self.out, "--json", self.folder / "report.json")
        [finding] = json.loads((self.folder / "report.json").read_text())["findings"]
        self.assertEqual((finding["kind"], finding["count"]), ("value", 1))

    def test_any_other_change_breaks_the_checksum(self) -> None:
        first, second = self.golden(FLOOR, f"{FLOOR} seed=1")
        np.save(first / "input0.npy", np.floor(np.load(first / "input0.npy")))
        self.assertIn("input0.npy does not match", self.verify(1, 1))
        self.verify(0, 1, first)
        self.verify(1, 0, second / "case.txt")
        shutil.rmtree(first)
        self.assertIn(first.name, self.verify(1, 1, status=2))


if __name__ == "__main__":
    unittest.main()
