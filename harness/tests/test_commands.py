"""run, replay and list, as users call them."""

import re
import resource
import shlex
import subprocess
import unittest
from pathlib import Path

from support import BUILD, DRIVER, DriverTest

UNRULY = ["--runner", BUILD / "harness/tests/twincheck-runner-unruly", "--kernel"]
LINE = "floor type=f32 shape=5"


class Usage(DriverTest):
    def test_bad_words_are_named(self):
        for message, *arguments in [
            ("did you mean replay", "reply"),
            ("did you mean --cases", "run", "--csaes", "1"),
            ("--cases 'many': expected a whole number", "run", "--cases", "many"),
            ("--seed needs a value", "run", "--seed"),
            ("--shard '3/2'", "run", "--shard", "3/2"),
            ("did you mean pool2d", "run", "--op", "pool"),
            ("did you mean mode", "run", "--where", "mdoe=max"),
            ("expected max, avg or l2", "run", "--where", "mode=median"),
            ("no valid floor case", "run", "--op", "floor", "--where", "type=s32"),
            ("no such kernel", "run", "--kernel", "nothing"),
            ("--cpu pentium", "run", "--cpu", "pentium"),
            ("found 'extra'", "run", "extra"),
            ("in quotes", "replay", *LINE.split()),
            ("No such file", "replay", "missing.txt"),
            ("needs a case line", "replay"),
            ("cannot write", "replay", LINE, "--json", self.folder / "no/such.json"),
        ]:
            with self.subTest(arguments):
                self.refuses(message, *arguments)

    def test_every_command_has_help(self):
        names = re.findall(r"^  (\w+) ", self.expect(0, "--help").stdout, re.M)
        self.assertIn("run", names)
        for name in names:
            self.assertIn(f"Usage: twincheck {name}", self.expect(0, name, "--help").stdout)

    def test_help_gives_each_commands_own_default(self):
        self.assertRegex(self.expect(0, "run", "--help").stdout, r"--cases N .*\(2000\)")
        self.assertRegex(self.expect(0, "golden", "--help").stdout, r"--cases N .*\(10;")

    def test_list_shows_keys_and_kernels(self):
        text = self.expect(0, "list", "--op", "pool2d", "--cpu", "cortex-a53").stdout
        self.assertIn("floor|ceil|ceil_inside", text)
        self.assertIn("needs fp16, which this CPU lacks", text)


class CaseFiles(DriverTest):
    def test_encodings_and_line_endings(self):
        text = f"# caf\u00e9 \u0a0d \U0001f600\r\n\r\n{LINE}\t# one\r\n  {LINE}\r{LINE}"
        for encoding, mark in [("utf-8", ""), ("utf-8", "\ufeff"),
                               ("utf-16-le", "\ufeff"), ("utf-16-be", "\ufeff")]:
            path = self.folder / "cases.txt"
            path.write_bytes((mark + text).encode(encoding))
            self.assertEqual(self.report(0, "replay", path)["passed"], 3)

    def test_utf16_that_does_not_decode(self):
        path = self.folder / "cases.txt"
        for encoding in "utf-16-le", "utf-16-be":
            start = f"\ufeff{LINE}\n# ".encode(encoding)
            for text in "\ud83d\n", "\ud83dx\n", "\ude00\n", "\ud83d":
                path.write_bytes(start + text.encode(encoding, "surrogatepass"))
                self.refuses("cases.txt:2: not valid UTF-16", "replay", path)
            path.write_bytes(start + b"x")
            self.refuses("cases.txt:2: not valid UTF-16", "replay", path)
            path.write_bytes("\ufefffloor \U0001f600=1".encode(encoding))
            self.refuses("\U0001f600", "replay", path)

    def test_an_error_has_its_line_and_nothing_runs(self):
        result = self.refuses("standard input:3: ", "replay", "-", input=f"{LINE}\r\n\r\nfloor\r\n")
        self.assertEqual(result.stdout, "")

    @unittest.skipIf(len(DRIVER) > 1, "an emulator needs the address space")
    def test_limits_are_refused_before_allocating(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (500_000 * 1024,) * 2)

        if b"__asan_init" in Path(DRIVER[0]).read_bytes():
            self.skipTest("ASan needs the address space")
        for message, line in [
            ("limit", "floor type=f32 shape=1x1x1x1x1x1x1"),
            ("2^26", "floor type=f32 shape=8192x8193 in=1*67117056"),
            ("2^26", "floor type=f32 shape=65536x65536x65536x65536"),
            ("2^34", "pool2d type=f32 shape=1x8192x8192x1 mode=max layout=nhwc window=99x99"),
            ("1 MiB", "floor type=f32 shape=600000 in=" + "1," * 599_999 + "1"),
        ]:
            self.refuses(message, "replay", "-", input=line, preexec_fn=limit)


class Runs(DriverTest):
    def test_the_report_does_not_depend_on_jobs(self):
        arguments = ["run", "--cases", 300, *UNRULY, "trunc*,past_padding,odd"]
        one, three = (self.report(1, *arguments, "--jobs", jobs) for jobs in (1, 3))
        self.assertEqual(one, three)

    def test_a_random_seed_is_printed(self):
        run = ["run", "--op", "fill", "--cases", 3, "--seed"]
        result = self.expect(0, *run, "random")
        [seed] = re.findall(r"seed (\d+)", result.stderr)
        self.assertEqual(self.expect(0, *run, seed).stdout, result.stdout)

    def test_values_never_drawn_are_reported(self):
        report = self.report(0, "run", "--op", "pool2d", "--cases", 99, "--where", "mode!=l2")
        self.assertEqual(report["ops"][0]["never_drawn"], ["mode=l2"])

    def test_declined_cases_are_made_up_for(self):
        report = self.report(0, "run", "--cases", 40, *UNRULY, "odd")
        self.assertEqual(report["passed"], 40)
        self.assertEqual(report["declined"],
                         [{"op": "floor", "reason": "even size", "count": report["skipped"]}])

    def test_a_shard_makes_up_only_for_what_a_kernel_lacks(self):
        for share in "1/2", "2/2":
            report = self.report(0, "run", "--cases", 600, "--shard", share, *UNRULY, "odd")
            self.assertEqual(report["passed"] + report["skipped"], 300)

    def test_checking_nothing_is_no_pass(self):
        result = self.refuses("nothing was checked", "run", "--cases", 5, *UNRULY, "none")
        self.assertIn("shortfall", result.stdout)
        self.assertIn("0 passed, 0 failed, 100 skipped", result.stdout)

    def test_the_generator_draws_what_a_kernel_takes(self):
        report = self.report(0, "run", "--cases", 30, *UNRULY, "one_shape")
        self.assertEqual((report["passed"], report["skipped"]), (30, 0))

    def test_padding_is_granted_and_guarded(self):
        self.expect(0, "run", "--cases", 100, *UNRULY, "padded")
        [finding] = self.report(1, "run", "--cases", 100, *UNRULY, "past_padding")["findings"]
        self.assertEqual(finding["kind"], "overread")

    def test_a_loose_kernel_may_round_twice_but_not_lean(self):
        self.expect(0, "run", "--cases", 500, *UNRULY, "rounding_twice")
        [finding] = self.report(1, "run", "--cases", 500, *UNRULY, "truncating_loose")["findings"]
        self.assertEqual(finding["kind"], "bias")

    def test_a_strict_kernel_that_rounds_twice_is_told_of_q31(self):
        kernel = ("--runner", "faults", "--kernel", "requantize_q31.requant_precision.rounds_twice")
        line = "convert type=qs8 shape=256 data=sweep in_q=1,0 out_type=qs8 out_q=3.3,0"
        self.assertIn("tolerance=q31 allows", self.expect(1, "replay", line, *kernel).stdout)
        self.expect(0, "replay", f"{line} tolerance=q31", *kernel)

    def test_a_failure_is_explained_and_replays(self):
        text = self.expect(1, "run", "--cases", 200, *UNRULY, "truncating_strict").stdout
        self.assertRegex(text, r"FAIL truncating_strict: rounding, in \d+ cases on \w+")
        self.assertRegex(text, r"output0\[0\] is -?\d+; exact .*; acceptable -?\d+")
        self.assertIn("tolerance=loose would pass; rounding is one-sided, toward zero", text)
        self.assertNotIn("q31", text)
        command = shlex.split(re.search(r"replay +(.*)", text)[1])
        replayed = subprocess.run(DRIVER[:-1] + command, capture_output=True, text=True, cwd="/")
        self.assertIn("0 passed, 1 failed", replayed.stdout)

    def test_a_failure_in_a_large_case_shrinks(self):
        line = "floor type=f32 shape=1x224x224x64"
        report = self.report(1, "replay", line, *UNRULY, "deep", "--shrink-time", 100)
        [finding] = report["findings"]
        self.assertRegex(finding["case"], r"^floor type=f32 shape=1 in=7\.9999\d+$")


if __name__ == "__main__":
    unittest.main()
