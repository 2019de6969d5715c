"""Threads that overlap, failures that need earlier cases, far rows, and the time for shrinking."""

import contextlib
import os
import pty
import resource
import shlex
import subprocess
import unittest

from support import BUILD, DRIVER, DriverTest

STATEFUL = ["--runner", BUILD / "harness" / "tests" / "twincheck-runner-stateful"]


def floors(*lengths):
    return [f"floor type=f32 shape={length}" for length in lengths]


class Threads(DriverTest):
    def test_two_short_calls_overlap_on_one_core(self):
        # Two rows, or one piece would leave the shared pointer just where the other begins.
        lines = [f"floor type=f32 shape=2x16 split=1,6 threads=2 seed={seed}" for seed in range(20)]
        core = {min(os.sched_getaffinity(0))}
        for fault in "output_pointer", "static_buffer":
            report = self.report(
                1, "replay", "--runner", "faults", "--kernel", f"*.shared_state.{fault}", *lines,
                preexec_fn=lambda: os.sched_setaffinity(0, core),
            )
            self.assertEqual(report["failed"], len(lines))
            self.assertIn("threads!=0", report["findings"][0]["cause"])

    def test_a_lock_and_threads_of_its_own_are_no_fault(self):
        lines = [
            f"floor type=f32 shape=64 split=0,8,0,16,0,40 threads={threads} in_place={shared}"
            for threads in (2, 3, 4)
            for shared in ("no", "in")
        ]
        report = self.report(0, "replay", *STATEFUL, "--kernel", "locked,own_thread", *lines)
        self.assertEqual([row["cases"] for row in report["kernels"]], [len(lines)] * 2)


class Order(DriverTest):
    def finding_that_replays(self, *arguments):
        (finding,) = self.report(1, *arguments, "--jobs", 1)["findings"]
        self.assertFalse(finding["reproduces"])
        words = shlex.split(finding["replay"])[1:]
        shown = self.expect(1, *words, "--no-shrink").stdout
        self.assertRegex(shown, "note +it passes alone, and fails after")
        self.expect(0, *words[: -1 - len(finding["after"])], finding["case"])
        return finding

    def test_a_size_kept_from_the_first_case(self):
        finding = self.finding_that_replays(
            "run", "--runner", "faults", "--kernel", "*.zero_row", "--cases", 20,
            "--where", "type=f32 shape[3]<9 pad=1",
        )
        (earlier,) = finding["after"]
        self.assertRegex(earlier, r"shape=\d+x\d+x\d+x1 ")

    def test_only_the_needed_cases_are_named_however_long_ago_they_ran(self):
        cases = self.folder / "cases.txt"
        cases.write_text("\n".join(floors(1, 3, *[2] * 700, 4, *[6] * 60, 5, 1)))
        finding = self.finding_that_replays("replay", *STATEFUL, "--no-shrink", cases)
        self.assertEqual([*finding["after"], finding["case"]], floors(3, 4, 5))

    def test_state_that_another_kernel_left(self):
        finding = self.finding_that_replays("replay", *STATEFUL, "--no-shrink", *floors(2, 7, 1, 9))
        self.assertEqual((finding["kernel"], finding["after"]), ("victim", floors(7)))
        self.assertTrue(finding["after_other_kernel"])


class FarRows(DriverTest):
    def test_gigabytes_between_rows_take_no_memory(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 24, 1 << 24))

        report = self.report(
            0, "replay", "--runner", "faults", "--kernel", "floor_rows",
            "floor type=f32 shape=8x5 gap=4294967296,0 out_gap=536870912,0",
            "floor type=f32 shape=2x3x5 gap=7,1073741824,0 in_place=in split=1,1 threads=2",
            preexec_fn=limit,  # a tensor's memory is a file
        )
        self.assertEqual(report["passed"], 2)

    def test_a_narrow_offset_is_named(self):
        report = self.report(
            1, "replay", "--runner", "faults", "--kernel", "*.stride_in_an_int",
            "floor type=f32 shape=3x5 gap=536903680,0",
        )
        (finding,) = report["findings"]
        self.assertIn("an element's offset cut to 32 bits", finding["detail"])
        self.assertIn("far=yes", finding["cause"])


class ShrinkTime(DriverTest):
    def test_it_shows_progress_and_says_that_it_stopped(self):
        ours, theirs = pty.openpty()
        command = [*DRIVER, "replay", *map(str, STATEFUL), "--shrink-time", "3", *floors(5000)]
        shown = b""
        environment = {**os.environ, "TERM": "xterm"}
        with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment):
            os.close(theirs)
            with contextlib.suppress(OSError):  # how Linux says that the other side has closed
                while data := os.read(ours, 4096):
                    shown += data
        os.close(ours)
        self.assertRegex(shown.decode(), r"\rshrinking slow: trying \d+ elements, \d+ of 3 s")
        self.assertIn("shrinking stopped early", shown.decode())

    def test_a_search_that_ends_says_nothing(self):
        fault = ["--runner", "faults", "--kernel", "floor_f32.wrong_op.*"]
        (finding,) = self.report(1, "replay", *fault, *floors(300))["findings"]
        self.assertNotIn("stopped_early", finding)


if __name__ == "__main__":
    unittest.main()
