"""Usage: test_import_onnx_verify.py DRIVER [--onnx-node FOLDER | --onnx-transformer FOLDER]
                                  [--reference-only]

Has the driver judge what vectors/import-onnx writes. The folders hold ONNX's node tests: the first
sorted into supported/ and unsupported/, and the second those of the transformer ops.
"""

import argparse
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import onnx_products as products
import onnx_samples as samples

parser = argparse.ArgumentParser(usage=__doc__)
parser.add_argument("driver", nargs="+", help="the driver, after any emulator")
parser.add_argument("--onnx-node", type=Path)
parser.add_argument("--onnx-transformer", type=Path)
parser.add_argument("--reference-only", action="store_true")


class Imported(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.source, self.out = Path(folder.name, "source"), Path(folder.name, "out")

    def run_import(self, *sources):
        result = samples.run_importer(*sources, "--out", self.out)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stderr

    def expect(self, passed, failed, *arguments):
        result = subprocess.run([*options.driver, *arguments], capture_output=True, text=True)
        self.assertRegex(result.stdout, f"(?m)^{passed} passed, {failed} failed, 0 skipped$",
                         result.stderr)
        self.assertEqual(result.returncode, 1 if failed else 0)

    def expect_verify(self, passed, failed):
        flags = ["--reference-only"] if options.reference_only else []
        self.expect(passed, failed, "verify", self.out, *flags)


class Samples(Imported):
    def test_vectors_verify(self):
        supported = samples.SUPPORTED | products.SUPPORTED
        samples.save_samples(self.source, supported)
        self.run_import(self.source)
        self.expect_verify(len(supported), 0)

    def test_wrong_output_fails(self):
        samples.one("", "Floor", samples.matrix, samples.matrix).save(self.source)
        self.run_import(self.source)
        self.expect_verify(0, 1)

    def test_layers_of_a_model_replay(self):
        if options.reference_only:
            self.skipTest("replay needs a runner")
        samples.save_network(self.source / "net.onnx")
        self.run_import(self.source)
        self.expect(6, 0, "replay", self.out / "net-cases.txt")


class NodeTests(Imported):
    def test_supported_verify(self):
        folder = options.onnx_node / "supported"
        self.run_import(folder)
        self.expect_verify(len(list(folder.glob("*/test_data_set_*"))), 0)

    def test_unsupported_are_declined(self):
        folder = options.onnx_node / "unsupported"
        messages = self.run_import(folder)
        for test in folder.iterdir():
            self.assertRegex(messages, rf"(?m)^{test.name}: declined: \w+: \w")
        self.assertFalse(self.out.exists())


class TransformerTests(Imported):
    FAMILIES = ("layer_normalization", "rms_normalization", "rotary_embedding", "reduce")

    def test_all_verify(self):
        tests = [test for family in self.FAMILIES
                 for test in options.onnx_transformer.glob(f"test_{family}*")]
        self.assertGreater(len(tests), len(self.FAMILIES))
        self.run_import(*tests)
        self.expect_verify(len(tests), 0)


if __name__ == "__main__":
    options = parser.parse_args()
    unittest.main(argv=[sys.argv[0], "NodeTests" if options.onnx_node else
                        "TransformerTests" if options.onnx_transformer else "Samples"])
