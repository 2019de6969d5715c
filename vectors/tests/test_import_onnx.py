"""What vectors/import-onnx writes, declines and refuses. It needs no driver."""

import resource
import tempfile
import unittest
from pathlib import Path

import numpy as np

import onnx_products as products
import onnx_samples as samples
from onnx_samples import f32, node, run_importer

SUPPORTED = samples.SUPPORTED | products.SUPPORTED
DECLINED = samples.DECLINED | products.DECLINED


def case_lines(text):
    return [line for line in text.splitlines() if not line.startswith("#")]


class ImportOnnx(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.source, self.out = Path(folder.name, "my tests"), Path(folder.name, "my vectors")

    def run_import(self, *arguments, status=0, **options):
        result = run_importer(self.source, "--out", self.out, *arguments, **options)
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stderr

    def written(self):
        return sorted(path.name for path in self.out.iterdir())

    def test_supported_tests_become_vectors(self):
        samples.save_samples(self.source / "nested", SUPPORTED)
        self.run_import()
        for name, sample in SUPPORTED.items():
            with self.subTest(name):
                text = (self.out / name / "case.txt").read_text()
                self.assertEqual(case_lines(text), [sample.expected])
        np.testing.assert_array_equal(np.load(self.out / "conv/input1.npy"),
                                      np.moveaxis(samples.filters, 1, 3))
        planes = SUPPORTED["pool_indices"].x.reshape(2, -1)
        indices = np.load(self.out / "pool_indices/output1.npy").reshape(2, -1)
        np.testing.assert_array_equal(np.take_along_axis(planes, indices, 1).ravel(),
                                      SUPPORTED["pool_indices"].outputs[0].ravel())

    def test_others_are_declined_with_the_reason(self):
        samples.save_samples(self.source, DECLINED | {"zzz": SUPPORTED["floor"]})
        messages = self.run_import()
        for name, sample in DECLINED.items():
            self.assertRegex(messages, f"(?m)^{name}: declined: .*{sample.expected}")
        self.assertEqual(self.written(), ["zzz"])

    def test_model_gives_a_line_per_layer(self):
        samples.save_network(self.source / "net.onnx")
        self.assertIn("6 case lines, 2 declined", self.run_import())
        self.assertEqual(case_lines((self.out / "net-cases.txt").read_text()), [
            "conv2d type=f32 shape=1x8x8x3 shape1=4x3x3x3 layout=nhwc stride=2x2 pad=1,1,1,1 "
            "bias=no",
            "reduce type=f32 shape=1x4x4x4 mode=mean axes=1 keep=yes",
            "mul type=f32 shape=1x4x4x4 shape1=1x1x4x4",
            "pool2d type=f32 shape=1x8x4x4 mode=max layout=nchw window=1x1 stride=2x2 "
            "round=ceil_inside",
            "reshape type=f32 shape=1x8x2x2 to=1x32",
            "softmax type=f32 shape=1x32 axis=1",
        ])

    def test_quantized_model_gives_quantized_layers(self):
        nodes = [node("QuantizeLinear", "xsz", "a"), node("DequantizeLinear", "asz", "b"),
                 node("QuantizeLinear", "wtz", "c"), node("DequantizeLinear", "ctz", "d"),
                 node("MatMul", "bd", "e"),
                 node("QuantizeLinear", "etz", "f"), node("DequantizeLinear", "ftz", "y")]
        constants = {"s": f32(0.5), "t": f32(2), "z": np.int8(0), "w": samples.weights}
        samples.save_model(self.source / "net.onnx", nodes, (3, 5), constants)
        self.assertEqual(case_lines(run_importer(self.source).stdout), [
            "convert type=f32 shape=3x5 out_type=qs8 out_q=0.5,0",
            "fully_connected type=qs8 shape=3x5 in_q=0.5,0 shape1=6x5 in1_q=2,0 out_q=2,0 bias=no",
            "convert type=qs8 shape=3x6 in_q=2,0 out_type=f32",
        ])

    def test_open_sizes_need_a_shape(self):
        samples.save_network(self.source / "net.onnx", ("batch", 3, "height", "width"))
        self.assertIn("--shape x=", self.run_import(status=2))
        self.run_import("--shape", "x=2x3x16x16")
        self.assertIn("shape=2x128 ", (self.out / "net-cases.txt").read_text())

    def test_only_force_replaces_and_it_keeps_other_files(self):
        SUPPORTED["floor"].save(self.source / "test")
        vector = self.out / "test"
        vector.mkdir(parents=True)
        for name in ("case.txt", "input1.npy", "notes.txt"):
            (vector / name).write_text("mine")
        self.assertIn("--force", self.run_import(status=2))
        self.assertEqual([path.read_text() for path in vector.iterdir()], ["mine"] * 3)
        self.run_import("--force")
        self.assertEqual(sorted(path.name for path in vector.iterdir()),
                         ["case.txt", "input0.npy", "notes.txt", "output0.npy"])

    def test_failed_write_leaves_nothing(self):
        SUPPORTED["conv"].save(self.source / "test")
        self.run_import(status=2,
                        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600)))
        self.assertEqual(self.written(), [])

    def test_names_stay_text_and_distinct(self):
        for name in ("a/same", "b/same", "-x\n$(y)", "sets"):
            SUPPORTED["floor"].save(self.source / name)
        SUPPORTED["floor"].save(self.source / "sets", 1)
        self.run_import()
        self.assertEqual(self.written(), ["_x___y_", "same", "same-2", "sets-0", "sets-1"])
        self.assertEqual(len(case_lines((self.out / "_x___y_/case.txt").read_text())), 1)

    def test_damaged_files_do_not_stop_the_others(self):
        samples.save_samples(self.source, dict.fromkeys("abcd", SUPPORTED["floor"]))
        (self.source / "a/model.onnx").write_text("not a model")
        (self.source / "b/test_data_set_0/output_0.pb").unlink()
        truncated = self.source / "c/test_data_set_0/input_0.pb"
        truncated.write_bytes(truncated.read_bytes()[:-5])
        messages = self.run_import(status=2)
        for expected in ("not an ONNX model", "lacks the output", "not an ONNX tensor"):
            self.assertIn(expected, messages)
        self.assertEqual(self.written(), ["d"])


if __name__ == "__main__":
    unittest.main()
