"""Every command, on ops that come from a module."""

import contextlib
import shutil
import signal
import subprocess
import unittest

from support import BUILD, DRIVER, DriverTest

HERE = BUILD / "harness/tests/modules"
MODULE = ["--module", HERE / "none.so"]
RUNNER = ["--runner", HERE / "runner-none"]
RIGHT = [*MODULE, *RUNNER, "--kernel", "right_*"]
TIE = "argmax type=f32 shape=1x5 in=1,7,2,7,0"


class Commands(DriverTest):
    def finding(self, kernel):
        report = self.report(1, "run", *MODULE, *RUNNER, "--kernel", kernel, "--cases", 100)
        (finding,) = report["findings"]
        return finding

    def test_right_kernels_pass(self):
        report = self.report(0, "run", *RIGHT, "--cases", 300)
        self.assertGreaterEqual(report["passed"], 550)

    def test_tied_axes_shrink_together(self):
        finding = self.finding("fifth_wrong")
        self.assertEqual(finding["kind"], "value")
        self.assertRegex(finding["case"], r"^lookup type=f32 shape=1x1 shape1=5 ")

    def test_only_padding_may_stay_unwritten(self):
        self.expect(0, "run", *MODULE, *RUNNER, "--kernel", "widen", "--cases", 100)
        self.assertEqual(self.finding("widen_wrong")["kind"], "value")
        text = self.expect(1, "replay", *MODULE, *RUNNER, "--kernel", "widen_short", "--no-shrink",
                           "widen type=u8 shape=1x257").stdout
        self.assertIn("output0[0,256] is never written", text)

    def test_slow_cases_are_drawn_only_when_asked_for(self):
        run = "run", *MODULE, *RUNNER, "--kernel", "widen_short", "--no-shrink", "--cases"
        self.expect(0, *run, 200)
        self.expect(1, *run, 5, "--where", "K=300")

    def test_messages_speak_of_the_modules_op(self):
        self.refuses("widen has no key 'bogus'", "run", *MODULE, *RUNNER, "--where", "bogus=1")
        self.refuses("--module", "replay", *RUNNER, TIE)
        result = self.refuses("give a case line", "bench", *RIGHT)
        self.assertNotIn("pool2d", result.stdout)

    def test_the_last_input_is_guarded(self):
        finding = self.finding("overread")
        self.assertEqual(finding["kind"], "overread")
        self.assertRegex(finding["detail"], r"input ?7")

    def test_a_failure_shows_every_right_answer_and_replays(self):
        moved = shutil.copy(HERE / "none.so", self.folder / "my ops.so")
        text = self.expect(1, "replay", "--module", moved, *RUNNER, "--no-shrink",
                           "argmax type=f32 shape=1x3 in=1,7,7").stdout
        self.assertIn("is 0; exact 1; acceptable 1 or 2", text)
        command = text.split("  replay ")[1].splitlines()[0]
        self.assertIn("my ops.so", command)

    def test_where_pins_parameters_and_operands(self):
        self.expect(0, "run", *MODULE, *RUNNER, "--kernel", "fifth_wrong", "--cases", 50,
                    "--where", "shape1=4 counts=yes signed=-2 bias=yes")

    def test_list_shows_the_keys(self):
        text = self.expect(0, "list", *MODULE, *RUNNER, "--op", "lookup").stdout
        for shown in "lookup: f32", "counts ", "in7 ", "out3_gap ", "right_lookup":
            self.assertIn(shown, text)
        self.assertNotIn("(null)", text)

    def test_a_value_outside_its_range_is_refused(self):
        self.refuses("its range is 0, V-1", "replay", *RIGHT,
                     "lookup type=f32 shape=2x1 shape1=1 in1=2")

    def test_vectors_verify(self):
        self.expect(0, "golden", *MODULE, "--op", "lookup,argmax", "--out", self.folder / "set")
        self.assertEqual(self.report(0, "verify", *RIGHT, self.folder / "set")["failed"], 0)

    def test_vectors_in_c_accept_every_right_answer(self):
        self.expect(0, "golden", *MODULE, "--format", "c", "--out", self.folder / "set", "-",
                    input=f"{TIE}\nlookup type=f32 shape=2x1 shape1=3 signed=-1\n")
        (self.folder / "main.c").write_text("""
            #include "set/all_vectors.h"
            int main(void) {
                const struct tw_golden_vector *tie = tw_golden_vectors[0];
                const struct tw_golden_vector *lookup = tw_golden_vectors[1];
                int right = lookup->inputs[2].rank == 0 && lookup->inputs[7].count == 3 &&
                            !tw_golden_check(&lookup->outputs[3], lookup->outputs[3].data, 0) &&
                            ((const struct tw_golden_lookup *)lookup->params)->signed_ == -1;
                for (int32_t k = 0; k < 5; k++) {
                    right &= tw_golden_check(tie->outputs, &k, 0) == (k != 1 && k != 3);
                }
                return !right;
            }""")
        subprocess.run("cc -std=c99 -pedantic -Wall -Werror main.c && ./a.out", shell=True,
                       cwd=self.folder, check=True)

    def test_bench_counts_instructions(self):
        (row,) = self.report(0, "bench", *RIGHT, TIE)["results"][:1]
        self.assertGreater(row["instructions"], 5)

    def test_shards_merge_without_the_module(self):
        shards = [self.folder / f"{i}.json" for i in (1, 2)]
        for i, shard in enumerate(shards):
            self.expect(1, "run", *MODULE, *RUNNER, "--kernel", "no_tail", "--cases", 100,
                        "--shard", f"{i + 1}/2", "--json", shard)
        self.expect(1, "merge", *shards, "--html", self.folder / "all.html",
                    "--junit", self.folder / "all.xml")
        self.assertIn("no_tail", (self.folder / "all.html").read_text())


class Mistakes(DriverTest):
    def test_in_the_reference(self):
        for name, cause in (("crash", "the reference of argmax crashed"),
                            ("unset", "it never sets element 0 of output 0"),
                            ("stray_read", "it reads element 5 of input 0, which has 5")):
            result = self.refuses(cause, "replay", "--module", HERE / f"{name}.so", *RUNNER, TIE)
            self.assertIn(f"{name}.so", result.stderr)

    def test_a_second_interrupt_ends_a_reference_that_hangs(self):
        command = [*DRIVER, "replay", "--module", HERE / "endless.so", *RUNNER, TIE]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
            self.addCleanup(process.kill)
            self.assertEqual(process.stderr.readline(), b"started\n")
            for _ in range(100):
                process.terminate()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(0.3)
            status = process.poll()
            process.kill()
        self.assertEqual(status, -signal.SIGTERM)

    def test_a_runner_with_another_description(self):
        self.refuses("disagree on the op lookup, in the parameter signed",
                     "run", "--module", HERE / "other_range.so", *RUNNER)

    def test_a_runner_with_other_rules(self):
        self.refuses("has other rules", "replay", *MODULE, "--runner", HERE / "runner-other_rules",
                     "argmax type=f32 shape=1x2")

    def test_no_module(self):
        result = self.expect(2, "run", *RUNNER)
        self.assertIn("--module", result.stdout + result.stderr)

    def test_what_is_not_a_module(self):
        self.refuses("No such file", "list", "--module", self.folder / "absent.so")
        self.refuses("a module is a shared library", "list", "--module", __file__)
        self.refuses("named lookup already", "list", *MODULE, "--module", HERE / "crash.so")


if __name__ == "__main__":
    unittest.main()
