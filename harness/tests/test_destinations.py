"""A report never costs the user a file."""

import json
import os
import subprocess
import unittest

from support import DRIVER, DriverTest

LINE = "floor type=f32 shape=3"
OPTIONS = "--json", "--junit", "--html"


class Destinations(DriverTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)

    def contents(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

    def spares_all(self, message, *arguments, **options):
        before = self.contents()
        self.refuses(message, *arguments, **options)
        self.assertEqual(self.contents(), before)

    def test_an_input_is_kept(self):
        (self.folder / "cases").write_text(LINE)
        (self.folder / "known").touch()
        os.link("cases", "hard")
        os.symlink("cases", "soft")
        for name in "cases", "./cases", "hard", "soft":
            self.spares_all("reads that file", "replay", "cases", "--json", name)
        self.spares_all("reads that file", "run", "--known", "known", "--html", "known")
        with open("cases") as cases:
            self.spares_all("reads that file", "replay", "-", "--junit", "cases", stdin=cases)
        self.expect(0, "run", "--op", "floor", "--cases", 5, "--json", "whole")
        self.spares_all("reads that file", "merge", "whole", "--json", "whole")

    def test_every_command_keeps_a_file_that_is_no_report(self):
        (self.folder / "mine").write_text(LINE)
        bisect = "bisect", "--good", "a", "--bad", "b"
        for command in ("run",), ("verify", "."), ("selftest",), ("bench",), ("merge", "a"), bisect:
            self.spares_all("not a JSON report", *command, "--json", "mine")

    def test_look_alikes_are_kept(self):
        texts = {
            "--json": '{"product": "other", "command": "run", "findings": []}',
            "--junit": '<?xml version="1.0"?>\n<testsuites name="pytest"></testsuites>',
            "--html": "<!DOCTYPE html>\n<title>twincheck notes</title>",
        }
        for option, text in texts.items():
            (self.folder / "mine").write_text(text)
            self.spares_all("report of twincheck", "replay", LINE, option, "mine")

    def test_a_report_replaces_an_empty_file_or_its_own_format(self):
        for option in OPTIONS:
            path = self.folder / option.strip("-")
            path.touch(0o600)
            self.expect(0, "replay", LINE, option, path)
            first = path.read_bytes()
            self.expect(0, "replay", LINE, "copy type=f32 shape=1", option, path)
            self.assertNotEqual(path.read_bytes(), first)
            self.assertEqual(path.stat().st_mode & 0o777, 0o600)
            for other in set(OPTIONS) - {option}:
                self.spares_all("report of twincheck", "replay", LINE, other, path)

    def test_two_reports_cannot_share_a_file(self):
        os.mkdir("sub")
        os.symlink("../new", "sub/link")
        for name in "new", "sub/../new", self.folder / "new", "sub/link":
            self.spares_all("the same file", "replay", LINE, "--json", "new", "--html", name)
        self.spares_all("the same file", "replay", LINE, "--json", "-", "--html", "/dev/stdout")
        self.expect(0, "replay", LINE, "--json", "sub/link")
        self.assertEqual(json.loads((self.folder / "new").read_text())["passed"], 1)
        self.assertTrue(os.path.islink("sub/link"))

    def test_the_text_and_a_report_cannot_share_a_file(self):
        with open("out", "w") as out:
            command = [*DRIVER, "replay", LINE, "--json", "out"]
            result = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, check=False)
        self.assertEqual(result.returncode, 2)
        self.assertIn(b"standard output goes to that file", result.stderr)

    def test_pipes_and_devices_work(self):
        self.expect(0, "replay", LINE, "--json", "/dev/null", "--html", "/dev/null")
        os.mkfifo("pipe")
        with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
            self.expect(0, "replay", LINE, "--json", "pipe")
            self.assertEqual(json.load(pipe)["passed"], 1)

    def test_only_a_run_that_passes_replaces_its_baseline(self):
        path = self.folder / "baseline"
        self.expect(0, "bench", LINE, "--json", path)
        report = json.loads(path.read_text())
        if report["results"][0]["instructions"] is None:
            self.skipTest("hardware is timed")
        for instructions, status in (10**9, 0), (1, 1):
            report["results"][0]["instructions"] = instructions
            path.write_text(json.dumps(report))
            self.expect(status, "bench", LINE, "--baseline", path, "--json", path)
            kept = json.loads(path.read_text())["results"][0]["instructions"] == instructions
            self.assertEqual(kept, status == 1)


if __name__ == "__main__":
    unittest.main()
