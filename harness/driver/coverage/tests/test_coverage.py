"""`run --coverage`, on runners whose code is known. The argument is QEMU."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from support import BUILD, RUNNER, DriverTest

QEMU = sys.argv.pop(1)
HERE = Path(__file__).resolve().parent
BUILT = BUILD / "harness/driver/coverage/tests"
SOURCE_LINES = (HERE / "runner.c").read_text().splitlines()


def run(variant, *more, cpu="max", kernel="copy", cases=4):
    runner = BUILT / f"covered-{variant}"
    return ["run", "--runner", runner, "--cpu", cpu, "--kernel", kernel, "--cases", cases, *more]


def line(comment):
    return next(i + 1 for i, text in enumerate(SOURCE_LINES) if text.endswith("// " + comment))


def numbers(ranges):
    ends = [[int(end) for end in each.split("-")] for each in ranges.split(",") if each]
    return {number for each in ends for number in range(each[0], each[-1] + 1)}


def functions(report):
    return {row.get("name"): row for each in report["coverage"] for row in each["functions"]}


def counts(row):
    return row["ran"], row["instructions"]


class Counting(DriverTest):
    def test_a_static_runner_shows_its_own_code_alone(self):
        found = functions(self.report(0, *run("static", "--coverage")))
        entered = {name for name, row in found.items() if row["ran"] > 0}
        others = set(found) - entered
        entered.discard("find_routine")  # unless it is inlined
        self.assertEqual(entered, {"copy", "on_new_cpu", "copy_typed", "copy_loop"})
        self.assertEqual(others, {"on_old_cpu", "before_leaving", "leave", "copy_unused"})
        self.assertEqual(counts(found["copy_typed"]), (6, 8))
        self.assertEqual(found["copy_typed"]["missed"], "3-4")
        self.assertEqual(counts(found["copy_loop"]), (5, 5))
        self.assertEqual(counts(found["copy_unused"]), (0, 2))

        (source,) = found["copy"]["sources"]
        self.assertEqual(Path(source["file"]).read_text().splitlines(), SOURCE_LINES)
        self.assertNotIn("..", Path(source["file"]).parts)
        self.assertEqual(numbers(source["missed"]), {line("never"), line("inlined")})
        self.assertIn(line("always"), numbers(source["lines"]))

    def test_a_stripped_library_is_found_whenever_it_is_loaded(self):
        for variant in "dynamic", "plug-in":
            report = self.report(0, *run(variant, "--coverage"))
            objects = {each["name"]: each for each in report["coverage"]}
            self.assertEqual(set(objects), {f"covered-{variant}", "libroutines.so"})
            # Without the assembler's marks, the constant's low half looks like an instruction.
            library = objects["libroutines.so"]
            rows = [(row.get("name"), *counts(row)) for row in library["functions"]]
            # A plug-in's constructors come first.
            self.assertEqual(rows[-2:], [("copy_typed", 6, 9), (None, 5, 5)])
            self.assertNotIn("tw_configure", functions(report))

    def test_a_stripped_runner_is_said_to_include_libc(self):
        text = self.expect(0, *run("stripped", "--lcov", self.folder / "out")).stdout
        self.assertIn("the runner is stripped", text)
        self.assertIn("names no lines", text)

    def test_cpus_and_restarts_add_up(self):
        arguments = run("static", "--coverage", "--cpu", "cortex-a53", kernel="*", cases=2)
        found = functions(self.report(1, *arguments, "--no-shrink"))
        for name in "on_new_cpu", "on_old_cpu", "before_leaving", "copy_loop":
            self.assertEqual(found[name]["ran"], found[name]["instructions"], name)

    def test_replay_shows_what_one_case_reaches(self):
        arguments = ["replay", "--runner", BUILT / "covered-static", "--kernel", "copy"]
        report = self.report(0, *arguments, "--coverage", "copy type=f32 shape=7919")
        self.assertEqual(counts(functions(report)["copy_typed"]), (8, 8))

    def test_a_qemu_that_moves_the_guest(self):
        wrapper = self.folder / "qemu"
        wrapper.write_text(f'#!/bin/sh\nexec {shlex.quote(QEMU)} -B 0x100000000 "$@"\n')
        wrapper.chmod(0o755)
        environment = {**os.environ, "TWINCHECK_QEMU": str(wrapper)}
        report = self.report(0, *run("static", "--coverage"), env=environment)
        self.assertEqual(counts(functions(report)["copy_typed"]), (6, 8))

    def test_shards_and_jobs_give_the_coverage_of_the_whole(self):
        arguments = ["run", "--cpu", "max", "--op", "permute", "--cases", 100, "--coverage"]
        whole = self.report(0, *arguments, "--jobs", 2)
        paths = [self.folder / f"{i}.json" for i in (1, 2)]
        for i, path in enumerate(paths):
            self.expect(0, *arguments, "--jobs", 1, "--shard", f"{i}/2", "--json", path)
        self.assertEqual(self.report(0, "merge", *paths)["coverage"], whole["coverage"])
        self.assertNotEqual(self.report(2, "merge", paths[0])["coverage"], whole["coverage"])
        files = {row["file"] for row in functions(whole).values() if "file" in row}
        self.assertTrue(files and all("/neon/" in file for file in files), files)


class Formats(DriverTest):
    def test_text_html_and_lcov(self):
        lcov, page = self.folder / "lcov.info", self.folder / "page.html"
        text = self.expect(0, *run("static", "--lcov", lcov, "--html", page)).stdout
        self.assertIn("coverage of covered-static: entered ", text)
        self.assertIn(" 75.0% of 8  copy_typed\n", text)
        files = re.findall("^SF:(.*)", lcov.read_text(), re.MULTILINE)
        own = next(file for file in files if file.endswith("/runner.c"))
        short = os.path.relpath(own, os.path.commonpath(files))
        self.assertIn(f"not run: {short}:{line('inlined')},{line('never')}\n", text)
        self.assertRegex(text, "never entered: .*copy_unused")
        self.assertIn(f"runner.c:{line('inlined')},{line('never')}</code>", page.read_text())
        for record in f"DA:{line('never')},0", f"DA:{line('always')},1", "FNDA:0,on_old_cpu":
            self.assertIn(record, lcov.read_text().splitlines())

        self.expect(0, *run("static", "--lcov", lcov))
        if shutil.which("genhtml"):
            command = ["genhtml", "-o", self.folder / "html", lcov]
            result = subprocess.run(command, capture_output=True, text=True, check=True)
            self.assertEqual(result.stderr, "")

    def test_lcov_spares_other_files(self):
        other = self.folder / "gcov.info"
        other.write_text("TN:\nSF:a.c\nend_of_record\n")
        self.refuses("not an lcov report of twincheck", *run("static", "--lcov", other))
        self.assertEqual(other.read_text(), "TN:\nSF:a.c\nend_of_record\n")


class Refusals(DriverTest):
    def test_a_qemu_that_twincheck_does_not_start(self):
        command = shlex.join([QEMU, str(RUNNER)])
        self.refuses("not available behind --exec", "run", "--coverage", "--exec", command)
        script = self.folder / "runner"
        script.write_text(f"#!/bin/sh\nexec {command}\n")
        script.chmod(0o755)
        self.refuses("not available behind a script", "run", "--coverage", "--runner", script)

    def test_missing_binutils(self):
        environment = {**os.environ, "PATH": str(self.folder)}
        self.refuses("install binutils", *run("static", "--coverage"), env=environment)


if __name__ == "__main__":
    unittest.main()
