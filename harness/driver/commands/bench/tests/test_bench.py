"""Usage: test_bench.py QEMU. Measures the kernels of loops.S, whose lengths are known."""

import json
import os
import shlex
import shutil
import sys
import unittest

from support import BUILD, SOURCE, DriverTest

QEMU = sys.argv.pop(1)
STATIC, DYNAMIC, HARDWARE = (
    BUILD / "harness/driver/commands/bench/tests" / f"loops-{name}"
    for name in ("static", "dynamic", "hardware")
)
HAS_MCA = any(shutil.which(f"llvm-mca{end}") for end in ["", *(f"-{n}" for n in range(11, 41))])


def copy(count):
    return f"copy type=f32 shape={count}"


def loop(count):
    return 4 * count + 4


class BenchTest(DriverTest):
    def bench(self, status, *arguments, runner=STATIC, **options):
        return self.report(
            status, "bench", "--runner", runner, "--cpu", "neoverse-n1", *arguments, **options
        )

    def row(self, *arguments, **options):
        [row] = self.bench(0, *arguments, **options)["results"]
        return row

    def save(self, *rows):
        path = self.folder / "baseline.json"
        path.write_text(json.dumps({"results": rows}))
        return path


class Counting(BenchTest):
    def test_counts_exactly_and_in_order(self):
        counts = [50000, 1, 1000, 1, 17]
        for runner, jobs in (STATIC, 1), (DYNAMIC, 3):
            cases = "\n".join(map(copy, counts))
            rows = self.bench(0, "-", "--jobs", jobs, runner=runner, input=cases)["results"]
            self.assertEqual(
                [(row["case"], row["kernel"], row["instructions"]) for row in rows],
                [(copy(count), "loop", loop(count)) for count in counts],
            )

    def test_counts_calls_and_long_blocks(self):
        self.assertEqual(self.row(copy(9), "--kernel", "detour")["instructions"], loop(9) + 2004)

    def test_keeps_the_first_call_and_prepare_apart(self):
        row = self.row(copy(9), "--kernel", "lazy")
        self.assertIn(row["instructions"] - loop(9), range(1, 40))
        self.assertGreater(row["prepare_instructions"], 10000)
        self.assertIn(row["configure_instructions"], range(100, 10000))

    def test_a_wrong_kernel_gets_no_figure(self):
        report = self.bench(1, copy(9), "--kernel", "wrong")
        self.assertIsNone(report["results"][0]["instructions"])
        self.assertEqual([finding["kind"] for finding in report["findings"]], ["value"])

    def test_a_known_failure_is_measured_and_marked(self):
        known = self.folder / "known"
        known.write_text("wrong value -- on purpose\n")
        row = self.row(copy(9), "--kernel", "wrong", "--known", known)
        self.assertEqual(row["excused"], "on purpose")
        self.assertGreater(row["instructions"], loop(9))

    def test_declined_cases_keep_their_place(self):
        rows = self.bench(0, "floor type=f32 shape=4", copy(0), copy(2))["results"]
        self.assertEqual([row["instructions"] for row in rows], [None, None, loop(2)])
        [row] = self.bench(2, copy(9), "--kernel", "declines")["results"]
        self.assertIn("not today", row["skipped"])

    def test_compares_runners_and_leaves_no_files(self):
        arguments = "bench", "--runner", STATIC, "--runner", DYNAMIC, copy(1000)
        text = self.expect(0, *arguments, env={**os.environ, "TMPDIR": str(self.folder)}).stdout
        self.assertRegex(text, r"loops-static .* 4,004 +4\.004 .* 1\.00 +loop\n")
        self.assertRegex(text, r"instructions +per element +prepare +configure")
        self.assertRegex(text, r"loops-dynamic .* 4,004 ")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_the_workloads_are_built_in_and_have_a_baseline(self):
        # This runner takes none of them.
        rows = self.report(2, "bench", "--runner", STATIC, cwd=self.folder)["results"]
        baseline = SOURCE / "harness/driver/commands/bench/baseline.json"
        saved = json.loads(baseline.read_text())["results"]
        if rows[-1]["cpu"] == "neoverse-n1":  # as on an Arm host
            saved = [row for row in saved if row["cpu"] == "neoverse-n1"]
        self.assertEqual(*([(row["case"], row["cpu"]) for row in each] for each in (rows, saved)))
        chosen = self.report(0, "bench", "--op", "copy", "--where", "type=qu8")["results"]
        self.assertEqual([row["case"].split()[:2] for row in chosen], [["copy", "type=qu8"]])

    def test_built_in_cases_without_a_kernel_stay_out_of_the_table(self):
        text = self.expect(0, "bench", "--op", "floor", "--kernel", "floor_f16").stdout
        self.assertIn("floor type=f16", text)
        self.assertNotIn("floor type=f32", text)
        self.assertRegex(text, "left out [1-9] of the built-in cases")

    def test_half_precision_is_measured_only_if_the_line_allows_it(self):
        line = "softmax type=f16 shape=40"
        rows = self.report(0, "bench", line, f"{line} math=f16", f"{line} math=f16 beta=0.001")
        self.assertEqual([row["kernel"] for row in rows["results"]],
                         ["softmax_lanes", "softmax_rows_f16_fp16", "softmax_lanes"])

    def test_refuses_bad_input(self):
        self.refuses("no case to measure", "bench", "-", input="# nothing\n")
        self.refuses("--where", "bench", "--where", "colour=red")
        self.refuses("percentage", "bench", "--threshold", "-1")


class Timing(BenchTest):
    def test_a_hidden_emulator_is_counted_and_never_timed(self):
        script = self.folder / "board"
        script.write_text(f"#!/bin/sh\nexec {shlex.join([QEMU, str(STATIC)])}\n")
        script.chmod(0o755)
        for way in ("--exec", shlex.quote(str(script))), ("--runner", script):
            [row] = self.report(0, "bench", *way, copy(100))["results"]
            self.assertEqual(row["instructions"], loop(100))
            self.assertNotIn("seconds", row)
        out_of_reach = shlex.join(["env", "-u", "QEMU_LOG", str(script)])
        self.refuses("emulated", "bench", "--exec", out_of_reach, copy(100))

    def test_hardware_is_timed(self):
        arguments = "bench", "--exec", shlex.join([QEMU, str(HARDWARE)]), copy(100)
        [row] = self.report(0, *arguments)["results"]
        self.assertIsNone(row["instructions"])
        self.assertGreater(row["seconds"], 0)
        self.assertGreaterEqual(row["samples"], 5)
        result = self.expect(0, *arguments, "--baseline", self.save({**row, "seconds": 1000}))
        self.assertRegex(result.stdout, r"median us +spread +change")

    def test_the_drivers_own_emulator_is_never_timed(self):
        self.assertNotIn("seconds", self.row(copy(100), runner=HARDWARE))


class Baselines(BenchTest):
    def test_fails_only_past_the_threshold(self):
        respelled = {"case": "copy shape=254 type=f32", "instructions": 1000}
        arguments = copy(254), "--baseline", self.save(respelled)
        self.assertEqual(self.row(*arguments)["change_percent"], {"instructions": 2})
        [finding] = self.bench(1, *arguments, "--threshold", "1.9")["findings"]
        self.assertEqual(finding["kind"], "slower")
        self.assertIn("from 1000 to 1020", finding["detail"])

    def test_warns_of_other_conditions(self):
        saved = self.save({**self.row(copy(9)), "compiler": "tcc 1", "cpu": "cortex-a53"})
        notes = "\n".join(self.bench(0, copy(9), copy(8), "--baseline", saved)["notes"])
        for warning in "compiler differs", "CPU differs", "1 of 2 results":
            self.assertIn(warning, notes)

    def test_a_lost_case_fails(self):
        saved = self.save(self.row(copy(9)))
        self.bench(1, copy(9), "--kernel", "declines", "--baseline", saved)

    def test_refuses_a_useless_baseline(self):
        other = self.save({"case": copy(8), "instructions": 36})
        self.assertIn("no figure", self.bench(2, copy(9), "--baseline", other)["errors"][0])
        quoted = json.dumps({"results": [{"case": copy(9), "instructions": "40"}]})
        for text in "", "[]", '{"results": [1]}', quoted:
            other.write_text(text)
            self.refuses("--baseline", "bench", copy(9), "--baseline", other)
        other.write_text('{\n"results": [\n{"case": "",}]}')
        self.refuses(":3: not JSON", "bench", copy(9), "--baseline", other)


class Cycles(BenchTest):
    @unittest.skipUnless(HAS_MCA, "needs llvm-mca")
    def test_models_the_executed_instructions(self):
        # The chain of additions sets the pace, at one a cycle.
        row = self.row(copy(1), "--kernel", "detour", "--cycles", "neoverse-n1")
        self.assertIn(row["modelled_cycles"], range(2000, 2030))
        self.assertIn("neoverse-n1", row["cycle_model"])
        self.refuses("pentium", "bench", copy(1), "--cycles", "pentium")

    def test_says_when_the_tool_is_missing(self):
        env = {**os.environ, "LLVM_MCA": "no-such-tool"}
        self.refuses("needs llvm-mca", "bench", copy(1), "--cycles", "cortex-a55", env=env)


if __name__ == "__main__":
    unittest.main()
