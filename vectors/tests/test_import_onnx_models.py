"""The importer reads whole models and test folders as they were meant, or says that it cannot."""

import math
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper

import onnx_samples as samples
from onnx_samples import f32, node, run_importer, to_proto

KNOWS_OPSET_18 = onnx.defs.onnx_opset_version() >= 18
RELU = node("Relu", "r", "y")


def ints(*values):
    return np.int64(values)


class Folder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.source, self.out = Path(folder.name, "source"), Path(folder.name, "out")
        self.model = self.source / "net.onnx"

    def run_import(self, *arguments, status=0):
        result = run_importer(self.source, *arguments)
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertNotIn("Traceback", result.stderr)
        return result


class Models(Folder):
    def last_line(self, nodes, constants=None, shape=(1, 3, 8, 8), opset=17):
        samples.save_model(self.model, nodes, shape, constants or {}, opset)
        return self.run_import().stdout.splitlines()[-1]

    def expect_shape(self, expected, nodes, *more, **options):
        self.assertEqual(self.last_line([*nodes, RELU], *more, **options),
                         f"activation type=f32 shape={expected} fn=relu")

    def test_later_resize_is_right_or_declined(self):
        for shape, sizes, attributes in (
                ("1x3x5x4", (4, 5), {"axes": [3, 2]}),
                ("2x6x16x16", (1, 3, 4, 16), {"keep_aspect_ratio_policy": "not_smaller"})):
            line = self.last_line([node("Resize", ["x", "", "", "s"], "r", **attributes), RELU],
                                  {"s": ints(*sizes)}, opset=18)
            self.assertRegex(line, f"^activation .* shape={shape} " if KNOWS_OPSET_18 else
                             "declined: Relu: .* does not know Resize .* onnx 1.13 or later")

    def test_later_attributes_that_change_no_shape(self):
        self.expect_shape("1x3x4x16", [
            node("Resize", ["x", "", "", "s"], "a", antialias=0,
                 keep_aspect_ratio_policy="stretch"),
            node("Split", "a", "rb", axis=2, num_outputs=2)], {"s": ints(1, 3, 8, 16)}, opset=18)

    def test_pools_without_a_case(self):
        self.expect_shape("1x3x4x4", [node("LpPool", "x", "r", kernel_shape=[3, 3],
                                           dilations=[2, 2])], opset=18)
        self.expect_shape("1x1x4x4x4", [node("AveragePool", "x", "r", kernel_shape=[3] * 3,
                                             dilations=[2] * 3)], shape=(1, 1, 8, 8, 8), opset=19)

    def test_valid_padding_ignores_ceil_mode_and_says_so(self):
        self.expect_shape("1x3x3x3", [node("MaxPool", "x", "r", kernel_shape=[3, 3], strides=[2, 2],
                                           auto_pad="VALID", ceil_mode=1)])
        self.assertIn("ONNX Runtime gives a larger output", self.run_import().stderr)

    def test_pads_as_pytorch_exports_them(self):
        self.expect_shape("1x3x15x11", [
            node("Shape", "p", "a"), node("Gather", "az", "b"), node("Sub", "nb", "c"),
            node("ConstantOfShape", "c", "d", value=to_proto(ints(0))),
            node("Concat", "pd", "e", axis=0), node("Reshape", "et", "f"),
            node("Slice", "fmlzm", "g"), node("Transpose", "g", "h", perm=[1, 0]),
            node("Reshape", "hm", "i"), node("Cast", "i", "j", to=TensorProto.INT64),
            node("Pad", "xj", "r"),
        ], {"p": ints(1, 2, 3, 4), "z": ints(0), "n": ints(8), "t": ints(-1, 2), "m": ints(-1),
            "l": ints(-2**63 + 1)})

    def test_expand_as_pytorch_exports_it(self):
        self.expect_shape("5x3x8x8", [
            node("Shape", "t", "a"), node("ConstantOfShape", "a", "b", value=to_proto(ints(1))),
            node("Mul", "bm", "c"), node("Equal", "tc", "d"), node("Where", "dbt", "e"),
            node("Expand", "xe", "r"),
        ], {"t": ints(5, -1, -1, -1), "m": np.int64(-1)})

    def test_sizes_computed_in_floats_and_int32(self):
        self.expect_shape("1x3x12x12", [
            node("Shape", "x", "a"), node("Cast", "a", "b", to=TensorProto.INT32),
            node("Slice", "btu", "c"), node("Cast", "c", "d", to=TensorProto.FLOAT),
            node("Mul", "ds", "e"), node("Floor", "e", "f"),
            node("Cast", "f", "g", to=TensorProto.INT64), node("Slice", "azt", "h"),
            node("Concat", "hg", "i", axis=0), node("Resize", ["x", "", "", "i"], "r"),
        ], {"z": ints(0), "t": ints(2), "u": ints(4), "s": f32(1.6)})

    def test_onnx_runtimes_quantizers_are_the_standard_ones(self):
        nodes = [node("QuantizeLinear", "xsz", "a", domain="com.microsoft"),
                 node("DequantizeLinear", "asz", "r", domain="com.microsoft")]
        self.expect_shape("1x3x8x8", nodes, {"s": f32(0.5), "z": np.int16(3)})

    def test_an_op_of_another_domain_is_not_fused(self):
        self.last_line([node("QuantizeLinear", "xsz", "a"), node("DequantizeLinear", "asz", "b"),
                        node("Add", "bb", "c"), node("Relu", "c", "d", domain="mine"),
                        node("QuantizeLinear", "dsz", "y")], {"s": f32(0.5), "z": np.int8(0)})
        self.assertNotIn("clamp=", self.run_import().stdout)

    def test_random_values_are_no_constants(self):
        self.expect_shape("2x2", [node("RandomUniform", [], "r", shape=[2, 2])])
        self.assertIn("declined: RandomUniform", self.run_import().stderr)

    def test_a_declared_size_of_0_stays(self):
        self.expect_shape("0x3", [node("Identity", "x", "r")], shape=(0, 3))
        self.expect_shape("1x0", [node("Identity", "x", "r")], shape=("batch", 0))

    def test_no_line_that_replay_would_refuse(self):
        for refused in (node("LeakyRelu", "x", "y", alpha=math.inf),
                        node("HardSigmoid", "x", "y", beta=math.nan),
                        node("LayerNormalization", "xw", "y", epsilon=-1.0),
                        node("MaxPool", "x", "y", kernel_shape=[1, 1], strides=[1, 2**31])):
            self.assertRegex(self.last_line([refused], {"w": samples.reals(8)}),
                             "declined: .*: its (alpha|beta|epsilon|stride) is")

    def test_external_data_through_a_link_or_missing(self):
        samples.save_model(self.model, [node("Reshape", "xs", "y")], (2, 3), {"s": ints(3, 2)})
        onnx.save(onnx.load(str(self.model)), str(self.model), save_as_external_data=True,
                  location="data", size_threshold=0)
        blob = (self.source / "data").rename(self.source.parent / "blob")
        self.assertIn("data, is missing", self.run_import(status=2).stderr)
        (self.source / "data").symlink_to(blob)
        self.assertIn(" to=3x2", self.run_import().stdout)


class Tests(Folder):
    def vectors(self, status=0):
        self.messages = self.run_import("--out", self.out, status=status).stderr
        return sorted(path.parent.name for path in self.out.glob("*/case.txt"))

    def test_an_input_overrides_an_initializer(self):
        for name in ("c0", None):
            test = self.source / str(name)
            samples.one("", "Add", samples.matrix, samples.matrix + 2, f32([1])).save(test)
            model = onnx.load(str(test / "model.onnx"))
            model.graph.input.append(helper.make_tensor_value_info("c0", TensorProto.FLOAT, [1]))
            onnx.save(model, str(test / "model.onnx"))
            # With names, the order of the files does not matter.
            stored = [to_proto(samples.matrix, name and "x"), to_proto(f32([2]), name)]
            for index, proto in enumerate(stored[::-1] if name else stored):
                onnx.save_tensor(proto, str(test / f"test_data_set_0/input_{index}.pb"))
        self.assertEqual(self.vectors(), ["None", "c0"])
        for vector in self.out.iterdir():
            self.assertEqual(np.load(vector / "input1.npy").tolist(), [2])

    def test_links_and_other_names_are_followed(self):
        samples.SUPPORTED["floor"].save(self.source.parent / "elsewhere")
        samples.SUPPORTED["floor"].save(self.source / "renamed")
        (self.source / "renamed/model.onnx").rename(self.source / "renamed/floor.onnx")
        (self.source / "link").symlink_to("../elsewhere")
        (self.source / "loop").symlink_to(".")
        self.assertEqual(self.vectors(), ["elsewhere", "floor"])

    def test_what_cannot_be_a_test_is_named(self):
        samples.save_samples(self.source, dict.fromkeys("ab", samples.SUPPORTED["floor"]))
        (self.source / "a/model.onnx").unlink()
        first = (self.source / "b/model.onnx").rename(self.source / "b/one.onnx")
        (self.source / "b/two.onnx").write_bytes(first.read_bytes())
        (self.source / "test_gone").symlink_to("nowhere")
        self.assertEqual(self.vectors(status=2), [])
        for expected in ("no .onnx file", "several models", "a link to nothing"):
            self.assertIn(expected, self.messages)

    def test_sequences_are_declined(self):
        samples.one("", "Identity", samples.matrix, samples.matrix).save(self.source)
        model = onnx.load(str(self.source / "model.onnx"))
        model.graph.input[0].CopyFrom(
            helper.make_tensor_sequence_value_info("x", TensorProto.FLOAT, None))
        onnx.save(model, str(self.source / "model.onnx"))
        self.assertEqual(self.vectors(), [])
        self.assertIn("declined: Identity: its input x has the type sequence", self.messages)


if __name__ == "__main__":
    unittest.main()
