"""Runs `twincheck selftest` whole, and checks what it and `run` say about planted faults."""

import json
import re
import unittest

from support import RUNNER, DriverTest, twincheck

NETWORK_OPS = {"add", "mul", "softmax", "fully_connected", "conv2d", "norm", "rope", "reduce",
               "block_matmul", "matmul", "attention"}
KINDS = set(
    """abi_clobber aliasing alignment approx_accuracy argmax_index avg_divisor batch_advance
    dense_assumed dirty_state exp_range f16_intermediate float_extremes int_accumulator
    max_seed_inf max_seed_zero nan_policy option_skipped overread overwrite pad_not_zero_point
    qparams_mixed requant_precision saturation stale_setup tail_dropped tie_rule truncation
    offset_width shared_state window_bounds workspace wrong_op""".split()
)


class Selftest(DriverTest):
    def test_every_fault_is_caught_and_its_line_replays_to_the_same_kind(self) -> None:
        report = self.report(0, "selftest", timeout=230)
        findings = report["findings"]
        core = [each["kernel"] for each in findings if each["op"] not in NETWORK_OPS]
        # Only the faults of SME may have to wait for a newer QEMU.
        waiting = re.findall(r"kernel +(\S+\.\S+):.* a newer QEMU",
                             self.expect(0, "list", "--runner", "faults").stdout)
        uncaught = set(waiting) - {each["kernel"] for each in findings}
        self.assertEqual((report["passed"], report["skipped"]), (len(findings), len(uncaught)))
        self.assertEqual([name for name in uncaught if not name.startswith("add_sme")], [])
        self.assertGreaterEqual(len(core), 45)
        self.assertGreaterEqual(len(findings) - len(core), 12)
        self.assertEqual(KINDS - {name.split(".")[1] for name in core}, set())
        self.assertIn("special_path", {each["kernel"].split(".")[1] for each in findings})
        self.assertLessEqual(report["caught_at"]["median"], 50)
        self.assertLessEqual(report["input_elements"]["median"], 32)
        for finding in findings:
            # No one case has a bias. Its line shows one of the errors, under a strict contract.
            kind = "rounding" if finding["kind"] == "bias" else finding["kind"]
            with self.subTest(finding["kernel"]):
                replayed = self.report(
                    1, "replay", "--runner", "faults", "--kernel", finding["kernel"],
                    "--no-shrink", "--timeout", 0.3 if kind == "hang" else 10,
                    *finding.get("after", []), finding["case"],
                )
                self.assertEqual([each["kind"] for each in replayed["findings"]], [kind])

    def test_text_shows_each_fault_and_ends_with_the_counts(self) -> None:
        text = self.expect(0, "selftest", "--kernel", "floor_f32.wrong_op.*").stdout
        self.assertRegex(
            text,
            r"\bcaught floor_f32\.wrong_op\.\w+ at case \d+: value\n  floor type=f32 shape=4 in=",
        )
        self.assertTrue(text.endswith("\n1 passed, 0 failed, 0 skipped\n"), text)

    def test_parameters_shrink_with_the_axes_that_they_name(self) -> None:
        faults = "*.tail_dropped.rest_of_head,reduce_f32.max_seed_zero.*,*.spare_lanes_in_variance"
        findings = self.report(0, "selftest", "--kernel", faults)["findings"]
        self.assertEqual(sorted(each["case"].split()[2] for each in findings),
                         ["shape=1", "shape=1x1x3", "shape=2"])

    def test_a_fault_is_caught_at_the_case_where_run_first_fails(self) -> None:
        options = ["--kernel", "floor_f32.split.whole_rows", "--seed", 3]
        caught_at = self.report(0, "selftest", *options)["findings"][0]["caught_at"]
        # A shard draws just so many cases, where a whole run would make up for declined ones.
        run = ["run", "--runner", "faults", "--shard", "1/1", *options, "--cases"]
        self.assertEqual(self.report(1, *run, caught_at)["failed"], 1)

    def test_a_fault_that_is_not_caught_fails(self) -> None:
        # A bias takes ten cases to show.
        fault = "requantize_q15.truncation.shift"
        report = self.report(1, "selftest", "--kernel", fault, "--cases", 3)
        self.assertEqual((report["passed"], report["failed"]), (0, 1))
        self.assertEqual([each["kind"] for each in report["findings"]], ["missed"])

    def test_the_report_does_not_depend_on_the_jobs(self) -> None:
        options = ["selftest", "--kernel", "l2_f32*,l2_qs16,pad_q8.sat*", "--json", "-", "--jobs"]
        one, three = (json.loads(twincheck(*options, jobs).stdout) for jobs in (1, 3))
        self.assertEqual(one["passed"], 4)
        self.assertEqual(one, three)

    def test_refuses_to_check_nothing(self) -> None:
        self.refuses("no such planted fault", "selftest", "--kernel", "floor_f64")
        self.refuses("has no planted faults", "selftest", "--runner", RUNNER)


class OneFaultIsOneFinding(DriverTest):
    def findings(self, kernel: str) -> list[tuple[str, str]]:
        report = self.report(1, "run", "--runner", "faults", "--kernel", kernel, "--cases", 100)
        return [(each["kind"], each["cause"]) for each in report["findings"]]

    def test_in_place_and_apart(self) -> None:
        self.assertEqual(self.findings("floor_f32.overread.*"), [("overread", "type=f32")])
        self.assertEqual(self.findings("floor_f32.*.remainder"), [("unwritten", "type=f32")])

    def test_a_warm_up_exposes_a_stale_table_even_where_results_saturate(self) -> None:
        line = "activation type=qu8 shape=2 in_q=0.15,34 out_q=0.13,0 fn=hard_swish in=0,255"
        replay = ["replay", "--runner", "faults", "--kernel", "*.table_ignores_quantization"]
        self.expect(0, *replay, line)
        self.expect(1, *replay, line + " warmup=yes")

    def test_across_types(self) -> None:
        self.assertEqual(self.findings("copy.overread.one_element"), [("overread", "")])


class OnePassVariance(DriverTest):
    def test_its_contract_admits_both_methods_and_the_default_does_not(self) -> None:
        self.expect(0, "run", "--runner", "faults", "--kernel", "norm_one_pass,norm_welford",
                    "--where", "elements<2000", "--cases", 200)
        replay = ["replay", "--runner", "faults", "--kernel", "norm_one_pass"]
        line = "norm type=f32 shape=2 mode=layer in=-0.5,-0.4"
        self.expect(0, *replay, line)
        self.expect(1, *replay, line + " variance=two_pass")


class WorkingMemory(DriverTest):
    def test_a_stray_write_is_named_by_its_byte(self) -> None:
        details = {
            "configure_past_state": "configure wrote at offset 12, past the end of the state",
            "configure_before_state": "configure wrote at offset -1, before the start of the state",
            "prepare_before_state": "prepare wrote at offset -1, before the start of the state",
            "prepare_past_packed": "prepare wrote at offset 15, past the end of the packed weights",
            "prepare_before_packed":
                "prepare wrote at offset -1, before the start of the packed weights",
            "prepare_past_scratch": "prepare wrote at offset 12, past the end of scratch",
            "run_past_scratch": "run wrote at offset 12, past the end of scratch",
            "run_before_scratch": "run wrote at offset -1, before the start of scratch",
            "piece_past_scratch": "run wrote at offset 13, past the end of scratch",
            "run_past_packed": "run touched offset 12, past the end of the packed weights",
        }
        replay = ["replay", "--runner", "faults", "--kernel", "staged_floor.*", "--no-shrink",
                  "floor type=f32 shape=9 split=0,4 threads=2"]
        found = {each["kernel"].split(".")[-1]: (each["kind"], each["detail"])
                 for each in self.report(1, *replay)["findings"]}
        self.assertEqual(
            found, {name: ("overwrite", f"{text} (12 bytes)") for name, text in details.items()})
        (self.folder / "known").write_text("* overwrite -- accepted")
        self.expect(0, *replay, "--known", self.folder / "known")


if __name__ == "__main__":
    unittest.main()
