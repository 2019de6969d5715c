"""What goes wrong round the harness: never a pass, a clear message, and nothing left behind."""

import json
import os
import signal
import subprocess
import time
import unittest
import uuid
from pathlib import Path

from support import BUILD, DRIVER, RUNNER, DriverTest

UNRULY = ["--runner", BUILD / "harness/tests/twincheck-runner-unruly", "--kernel"]
SMALL = "floor type=f32 shape=2"
LARGE = "floor type=f32 shape=9"


class Mishaps(DriverTest):
    def setUp(self):
        super().setUp()
        self.mark = uuid.uuid4().hex
        self.env = dict(os.environ, TEST_MARK=self.mark, TMPDIR=str(self.folder))
        self.options = {"env": self.env, "cwd": self.folder}

    def processes(self):
        found = []
        for path in Path("/proc").glob("[0-9]*/environ"):
            try:
                found += [path.parent.name] * (self.mark.encode() in path.read_bytes())
            except OSError:
                pass
        return found

    def tearDown(self):
        for _ in range(50):  # a killed grandchild takes a moment to go
            time.sleep(0.02 * bool(self.processes()))
        self.assertEqual(self.processes(), [])
        self.assertEqual(list(self.folder.iterdir()), [])

    def broken(self, message, *arguments):
        result = self.refuses(message, "replay", LARGE, *arguments, **self.options)
        self.assertNotIn("FAIL", result.stdout)

    def finding(self, kernel, *arguments):
        """Only the case in the middle fails."""
        report = self.report(1, "replay", SMALL, LARGE, SMALL, *UNRULY, kernel, *arguments,
                             **self.options)
        self.assertEqual((report["passed"], report["failed"]), (2, 1))
        [finding] = report["findings"]
        return finding

    def test_a_missing_runner(self):
        self.broken("no such file", "--runner", "./nothing")
        self.broken("exited with status 127 before its hello", "--exec", "./nothing")

    @unittest.skipIf(os.uname().machine == "aarch64", "needs a program for another machine")
    def test_a_runner_for_another_architecture(self):
        self.broken("must be an Arm program", "--runner", "/bin/true")

    def test_no_qemu(self):
        self.env["PATH"] = "/nowhere"
        self.env.pop("TWINCHECK_QEMU", None)
        self.broken("install qemu-user-static", "--cpu", "max")

    def test_a_silent_runner(self):
        self.broken("no hello within 5 s", "--exec", "sleep 100; true", "--timeout", 1)

    def test_a_runner_that_never_stops_talking(self):
        self.broken("keeps talking", "--exec", "yes")

    def test_a_runner_that_just_leaves(self):
        self.broken("exited with status 0 before its hello", "--exec", "true")

    def test_a_runner_that_falls_silent(self):
        self.broken("silent", *UNRULY, "unwatched", "--timeout", 0.1)

    def test_a_starved_runner_is_waited_for(self):
        self.assertEqual(self.finding("starved", "--timeout", 0.1, "--no-shrink")["kind"], "hang")

    def test_a_kernel_that_waits_for_a_core_has_not_hung(self):
        self.report(0, "replay", LARGE, *UNRULY, "sliced", "--timeout", 0.5, **self.options)

    def test_a_runner_killed_in_mid_reply(self):
        self.broken("in mid-reply", *UNRULY, "killed")

    def test_garbage_in_place_of_a_result(self):
        self.broken("not a result", *UNRULY, "garbage")

    def test_a_kernel_that_calls_exit(self):
        finding = self.finding("exit")
        self.assertIn("exited with status 0", finding["detail"])
        self.assertIn("shape=3 ", finding["case"])

    def test_a_kernel_that_aborts(self):
        self.assertEqual(self.finding("abort")["kind"], "crash")

    def test_a_kernel_that_corrupts_the_runner(self):
        if b"UBSAN_OPTIONS" in UNRULY[1].read_bytes():
            self.skipTest("it would wipe the state of UBSan too")
        self.assertEqual(self.finding("corrupt", "--no-shrink")["kind"], "crash")

    def test_a_kernel_that_spins_or_blocks(self):
        for kernel in ("spin", "block"):
            self.assertEqual(self.finding(kernel, "--timeout", 0.2, "--no-shrink")["kind"], "hang")

    def test_a_kernel_that_keeps_hanging_is_set_aside(self):
        report = self.report(1, "run", *UNRULY, "spin", "--timeout", 0.2, "--no-shrink",
                             "--jobs", 1, "--cases", 100, **self.options)
        self.assertEqual(report["failed"], 2)
        self.assertEqual(report["declined"][0]["reason"], "set aside after hanging")

    def test_a_full_disk(self):
        self.broken("No space left", "--json", "/dev/full")
        with open("/dev/full", "w") as full:
            self.output_is_lost(full, "No space left")

    def test_a_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.output_is_lost(writer, "Broken pipe")
        os.close(writer)

    def output_is_lost(self, output, message):
        result = subprocess.run([*DRIVER, "replay", LARGE], stdout=output, stderr=subprocess.PIPE,
                                text=True, **self.options)
        self.assertEqual(result.returncode, 2)
        self.assertIn(message, result.stderr)

    def test_ctrl_c_reports_what_was_checked(self):
        command = [*DRIVER, "run", "--op", "copy", "--cases", "99999999", "--runner", RUNNER,
                   "--jobs", "1", "--json", "-"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                              start_new_session=True, **self.options) as driver:
            # It has been through many batches once it has sent this much.
            counters = Path(f"/proc/{driver.pid}/io")
            while driver.poll() is None and int(counters.read_text().split()[3]) < 4_000_000:
                time.sleep(0.05)
            os.killpg(driver.pid, signal.SIGINT)
            output, errors = driver.communicate(timeout=60)
        self.assertEqual(driver.returncode, -signal.SIGINT)
        self.assertIn("interrupted", errors)
        self.assertRegex(errors, r"[1-9]\d* passed, 0 failed, 0 skipped\n")
        self.assertFalse(json.loads(output)["complete"])


if __name__ == "__main__":
    unittest.main()
