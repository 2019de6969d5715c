"""A flag is obeyed or refused, and reports and input go through any kind of stream."""

import json
import shlex
import signal
import subprocess
import time
import unittest
from pathlib import Path

from support import DRIVER, SOURCE, DriverTest

CASE = "floor type=f32 shape=4"
VECTOR = SOURCE / "vectors/libraries/numpy_floor_002"


class Flags(DriverTest):
    def test_an_idle_flag_gets_a_warning(self):
        for warning, *arguments in (
            ("--threshold has no effect without --baseline", "bench", "--threshold", 5, CASE),
            ("--cpu has no effect with", "verify", "--reference-only", "--cpu", "max", VECTOR),
            ("--runner has no effect with", "verify", "--reference-only", "--runner=x", VECTOR),
            ("after the first has no effect", "list", "--cpu", "max", "--cpu", "cortex-a53"),
            ("florr", "list", "--kernel", "florr"),
        ):
            self.assertIn(warning, self.expect(0, *arguments).stderr)
        self.assertEqual(self.expect(0, "verify", "--reference-only", VECTOR).stderr, "")

    def test_an_option_is_not_taken_for_a_value(self):
        for option in "--json", "--known", "--kernel":
            self.refuses(f"{option} needs a value", "replay", option, "--junit", CASE,
                         cwd=self.folder)
        self.assertEqual(list(self.folder.iterdir()), [])
        self.expect(0, "replay", "--json=--junit", CASE, cwd=self.folder)
        self.assertTrue((self.folder / "--junit").exists())

    def test_a_switch_takes_no_value(self):
        self.refuses("--coverage takes no value", "replay", "--coverage=no", CASE)

    def test_a_cpu_of_another_target_is_refused(self):
        self.refuses("is for --target cortex-m55, and the runner is for aarch64",
                     "replay", "--cpu", "cortex-m55", CASE)

    def test_a_cpu_named_twice_counts_once(self):
        self.assertEqual(self.report(0, "replay", "--cpu=max", "--cpu=max", CASE)["passed"], 1)


class Streams(DriverTest):
    def shell(self, status, rest):
        result = subprocess.run(f"{shlex.join([*DRIVER, 'replay', CASE])} {rest}", shell=True,
                                cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def test_standard_output_by_any_name_holds_only_the_report(self):
        for name in "/dev/stdout", "/dev/fd/1", "/dev/fd/3 3>&1":
            result = self.shell(0, f"--json {name}")
            self.assertEqual(json.loads(result.stdout)["passed"], 1)
            self.assertIn("1 passed", result.stderr)

    def test_a_log_is_added_to(self):
        (self.folder / "log").write_text("earlier\n")
        self.shell(0, "--json /dev/fd/3 3>>log")
        self.assertRegex((self.folder / "log").read_text(), r"^earlier\n{")

    def test_a_report_keeps_its_mode(self):
        (self.folder / "report").touch(0o600)
        self.shell(0, "--json report")
        self.assertEqual((self.folder / "report").stat().st_mode & 0o777, 0o600)

    def test_a_full_disk_is_said_once(self):
        for rest in ">/dev/full", "--json - >/dev/full", "--html /dev/full":
            (complaint,) = (line for line in self.shell(2, rest).stderr.splitlines()
                            if line.startswith("twincheck:"))
            self.assertIn("No space left", complaint)

    def test_ctrl_c_while_reading(self):
        with subprocess.Popen([*DRIVER, "replay", "-"], stdin=subprocess.PIPE,
                              stderr=subprocess.PIPE, text=True) as driver:
            status = Path("/proc", str(driver.pid), "status")
            while "sleeping" not in status.read_text():
                time.sleep(0.02)
            driver.send_signal(signal.SIGINT)
            self.assertIn("interrupted", driver.communicate()[1])
        self.assertEqual(driver.returncode, -signal.SIGINT)

    def test_json_as_editors_save_it(self):
        text = self.expect(0, "run", "--op", "floor", "--cases", 5, "--json", "-").stdout
        for encoding in "utf-8-sig", "utf-16":
            (self.folder / "saved").write_text(text, encoding, newline="\r\n")
            self.assertEqual(self.report(0, "merge", self.folder / "saved")["passed"],
                             json.loads(text)["passed"])


if __name__ == "__main__":
    unittest.main()
