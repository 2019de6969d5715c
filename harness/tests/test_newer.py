"""bf16, out_type=f32 and gelu_tanh: what they compute, and which kernels are sent them."""

import os
import struct
import unittest

from support import BUILD, DriverTest

NEWER = BUILD / "harness/tests/twincheck-runner-newer"
PRODUCT = "fully_connected type=bf16 out_type=f32 shape=1x2 shape1=1x2"


def asking(also="fn=gelu_tanh"):
    return {"env": os.environ | {"ALSO": also}}


class OptIn(DriverTest):
    def sent_to(self, line):
        report = self.report(1, "replay", "--runner", NEWER, "--no-shrink", line, **asking())
        return {finding["kernel"].split(".")[0] for finding in report["findings"]}

    def test_a_kernel_gets_only_what_it_names(self):
        product = "fully_connected shape=2x3 shape1=2x3"
        for line, kernels in {
            "activation type=f32 shape=4 fn=gelu": {"silent", "negating", "asking"},
            "activation type=f32 shape=4 fn=gelu_tanh": {"asking", "only"},
            "convert type=f32 shape=4 out_type=f16": {"masked", "reading", "writing"},
            "convert type=bf16 shape=4 out_type=f32": {"reading"},
            "convert type=f32 shape=4 out_type=bf16": {"writing"},
            f"{product} type=f16": {"silent", "asking"},
            f"{product} type=f16 out_type=f32": {"asking"},
            f"{product} type=bf16": {"silent"},
        }.items():
            with self.subTest(line):
                self.assertEqual(self.sent_to(line), kernels)

    def test_no_case_is_drawn_that_the_kernel_would_not_get(self):
        for kernel in "silent.activation", "masked.convert", "silent.fully_connected":
            with self.subTest(kernel):
                options = "--runner", NEWER, "--kernel", kernel, "--no-shrink", "--cases", 60
                report = self.report(1, "run", *options, "--where", "data=uniform")
                self.assertEqual(report["skipped"], 0)

    def test_an_also_that_asks_for_nothing_is_refused(self):
        for also, message in {
            "fn=gelu_tan": "gelu_tanh",
            "fn!=gelu_tanh": "write fn=gelu_tanh",
            "type=bf16": "type has no value that a kernel must ask for",
            "rank=1": "rank has no value",
        }.items():
            with self.subTest(also):
                result = self.refuses(message, "list", "--runner", NEWER, **asking(also))
                self.assertIn("the `also` of kernel 'asking.activation'", result.stderr)


class Results(DriverTest):
    def save(self, name, descr, shape, code, values):
        header = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}}}\n".encode()
        data = struct.pack(f"<{len(values)}{code}", *values)
        (self.folder / name).write_bytes(
            b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data)

    def verify(self, status, line):
        (self.folder / "case.txt").write_text(line)
        return self.report(status, "verify", self.folder)

    def test_rounding_to_bf16_in_either_form_of_npy(self):
        line = "convert type=f32 out_type=bf16 shape=5"
        self.save("input0.npy", "<f4", (5,), "I",
                  [0x3F808000, 0x3F818000, 0x3F808001, 0x7F7F8000, 0x7FFFFFFF])
        for descr in "<u2", "<V2", "|V2":
            self.save("output0.npy", descr, (5,), "H", [0x3F80, 0x3F82, 0x3F81, 0x7F80, 0x7FC0])
            self.assertEqual(self.verify(0, line)["passed"], 1)
        self.save("output0.npy", "<u2", (5,), "H", [0x3F80, 0x3F81, 0x3F80, 0x7F7F, 0x7FFF])
        self.assertEqual([each["kind"] for each in self.verify(1, line)["findings"]], ["value"])

    def test_other_two_byte_types_are_not_mistaken(self):
        self.save("input0.npy", "<f4", (1,), "f", [0])
        for out_type, descr in ("bf16", "<f2"), ("f16", "|V2"), ("bf16", "|V4"):
            self.save("output0.npy", descr, (1,), "H", [0])
            report = self.verify(2, f"convert type=f32 out_type={out_type} shape=1")
            self.assertEqual([each["kind"] for each in report["findings"]], ["unreadable"])

    def test_the_forms_of_gelu_are_told_apart(self):
        self.save("input0.npy", "<f4", (2,), "f", [1, -2])
        self.save("output0.npy", "<f4", (2,), "f", [0.84119199, -0.04540231])
        self.verify(0, "activation type=f32 shape=2 fn=gelu_tanh")
        self.verify(1, "activation type=f32 shape=2 fn=gelu")

    def test_bfdot_doubles_the_bound(self):
        # Of 1 + 1, with k = 4: two units in the last place above 2, or else four.
        self.save("input0.npy", "<u2", (1, 2), "H", [0x3F80, 0x3F80])
        self.save("input1.npy", "<u2", (1, 2), "H", [0x3F80, 0x3F80])
        for places, statuses in (2, (0, 0)), (4, (1, 0)), (5, (1, 1)):
            self.save("output0.npy", "<f4", (1, 1), "I", [0x40000000 + places])
            self.verify(statuses[0], PRODUCT)
            self.verify(statuses[1], PRODUCT + " math=bfdot")

    def test_bfdot_flushes_inputs_and_products(self):
        for values, weights in ([0x0040, 0], [0x7E00, 0]), ([0x1F80, 0x1F80], [0x1F80, 0x1F80]):
            self.save("input0.npy", "<u2", (1, 2), "H", values)
            self.save("input1.npy", "<u2", (1, 2), "H", weights)
            self.save("output0.npy", "<f4", (1, 1), "f", [0])
            self.verify(1, PRODUCT)
            self.verify(0, PRODUCT + " math=bfdot")

    def test_only_narrow_floats_widen(self):
        for keys in "type=f32", "type=qs8 in_q=1,0 in1_q=1,0":
            self.refuses("out_type=f32 needs type=f16 or type=bf16", "replay",
                         f"fully_connected {keys} out_type=f32 shape=1x2 shape1=1x2")


if __name__ == "__main__":
    unittest.main()
