"""Usage: test_targets.py MESON TARGET

Checks the build for a 32-bit target that cross/test has made: its runners, and its installed
library, with which it builds a user's.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from support import BUILD, DRIVER, RUNNER, SOURCE, DriverTest

MESON, TARGET = sys.argv[1:3]
HERE = Path(__file__).parent
SKIPPED = 77
IS_LINUX = TARGET == "armv7"
COMPILER = (["arm-linux-gnueabihf-gcc", "-mfpu=neon"] if IS_LINUX
            else ["arm-none-eabi-gcc", f"-mcpu={TARGET}", "-mthumb", "-mfloat-abi=hard"])
CPU = "cortex-a7" if IS_LINUX else TARGET

# A runner that says hello only if all COUNT vectors pass their own checks.
GOLDEN_PROGRAM = """
#include "set/all_vectors.h"
#include <twincheck/runner.h>
int main(int argc, char **argv) {
    int count = 0;
    for (; tw_golden_vectors[count]; count++) {
        const struct tw_golden_tensor *output = &tw_golden_vectors[count]->outputs[0];
        if (tw_golden_check(output, output->data, NULL) != 0 ||
            tw_golden_check(output, output->highest, NULL) != 0) {
            return 1;
        }
    }
    return count == COUNT ? tw_runner_main(argc, argv, NULL, 0) : 1;
}
"""


def copy(count):
    return f"copy type=s32 shape={count}"


class BuiltIn(DriverTest):
    def test_run(self):
        report = self.report(0, "run", "--target", TARGET, "--cases", 25 if IS_LINUX else 100,
                             "--jobs", 1, "--require-all")
        self.assertGreaterEqual(report["passed"], 1000 if IS_LINUX else 100)
        self.assertEqual({row["cpu"] for row in report["grid"]}, {CPU})
        self.assertEqual([row for row in report.get("declined", []) if "memory" in row["reason"]],
                         [])

    def test_shards_of_two_targets_do_not_merge(self):
        shards = [self.folder / "1", self.folder / "2"]
        for path, target in zip(shards, [TARGET, "aarch64"]):
            self.expect(0, "run", "--target", target, "--runner", "faults", "--kernel", "copy",
                        "--cases", 4, "--shard", f"{path.name}/2", "--json", path)
        self.refuses("target", "merge", *shards)

    def test_selftest(self):
        families = "copy,floor_f32" + (",floor_rows,copy_assembly,add_*" if IS_LINUX else "")
        report = self.report(0, "selftest", "--target", TARGET, "--kernel", families, "--no-shrink",
                             "--timeout", 0.5, "--jobs", 1)
        kinds = {each["kernel"]: each["kind"] for each in report["findings"]}
        self.assertGreaterEqual(len(kinds), 17)
        self.assertEqual(kinds["copy.overread.one_element"], "overread")
        self.assertEqual(kinds["copy.hang.odd_byte"], "hang")
        self.assertEqual(kinds["floor_f32.tail_dropped.remainder"], "unwritten")

    def test_verify(self):
        vectors = sorted((SOURCE / "vectors/golden").glob("*_qs8_*"))
        report = self.report(0, "verify", "--target", TARGET, "--jobs", 1, *vectors)
        self.assertGreater(sum(row["cases"] for row in report["kernels"]), 0)


class Installed(DriverTest):
    @classmethod
    def setUpClass(cls):
        temporary = tempfile.TemporaryDirectory()
        cls.addClassCleanup(temporary.cleanup)
        cls.root = Path(temporary.name)
        subprocess.run([MESON, "install", "--quiet", "--no-rebuild", "--destdir", cls.root, "-C",
                        (BUILD / "harness" / TARGET).resolve().parent], check=True)
        (cls.package,) = cls.root.rglob("twincheck-runner.pc")
        cls.flags = shlex.split(subprocess.check_output(
            ["pkg-config", "--cflags", "--libs", "twincheck-runner"], text=True,
            env=dict(os.environ, PKG_CONFIG_PATH=str(cls.package.parent))))
        cls.runner = cls.root / "runner"
        subprocess.run([*COMPILER, "-O1", HERE / "runner.c", HERE / "loops.S", *cls.flags,
                        "-static", "-o", cls.runner], check=True)


class UsersRunner(Installed):
    def test_its_file_tells_its_target(self):
        (row,) = self.report(0, "replay", "--runner", self.runner, "--kernel", "thumb",
                             copy(5))["grid"]
        self.assertEqual(row["cpu"], CPU)
        self.refuses(f"is built for {TARGET}, and --target is aarch64",
                     "list", "--runner", self.runner, "--target", "aarch64")
        self.refuses(f"is built for aarch64, and --target is {TARGET}",
                     "list", "--runner", RUNNER, "--target", TARGET)

    def test_a_cpu_of_another_target_is_refused(self):
        self.refuses(f" is for {TARGET}, wh", "list", "--runner", self.runner,
                     "--cpu", "cortex-a53")

    def test_an_object_file_is_refused(self):
        subprocess.run([*COMPILER, "-c", HERE / "loops.S"], cwd=self.folder, check=True)
        self.refuses("is an object file", "list", "--runner", self.folder / "loops.o")

    def test_a_finding_replays_with_its_target(self):
        faults = BUILD / "harness" / TARGET / "twincheck-runner-faults"
        (finding,) = self.report(1, "replay", "--runner", faults, "--kernel", "copy.overread.one*",
                                 "--no-shrink", "copy type=qs8 shape=7 in_q=1,0")["findings"]
        self.assertEqual(finding["detail"],
                         "run touched offset 7, past the end of input 0 (7 bytes)")
        self.assertIn(f" replay --target {TARGET} ", finding["replay"])
        self.expect(1, *shlex.split(finding["replay"])[1:], "--no-shrink")

    def test_an_installed_driver_finds_the_runners(self):
        (libexec,) = self.root.rglob("libexec")
        driver = libexec.parent / "bin/twincheck"
        driver.parent.mkdir(exist_ok=True)
        shutil.copy(DRIVER[0], driver)
        command = [driver, "list", "--target", TARGET, "--runner", "faults"]
        self.assertIn(b"copy.hang.odd_byte", subprocess.check_output(command))

    def test_what_exceeds_its_memory_is_declined(self):
        # Cut to 32 bits, the second one's stride would be that of a dense tensor.
        report = self.report(2, "replay", "--target", TARGET, "--runner", "faults", "--kernel",
                             "copy", copy(4000000), f"copy type=s32 shape=2x4 gap={1 << 30},0")
        (declined,) = report["declined"]
        self.assertEqual(declined["count"], 2)
        self.assertIn("do not fit the runner's memory", declined["reason"])

    def test_bench_counts_exactly(self):
        expected = {"thumb": 4 * 101 + 4}
        expected.update({"armv7": {"arm": 4 * 101 + 4}, "cortex-m55": {"helium": 3 * 26 + 6}}
                        .get(TARGET, {}))
        for kernel, instructions in expected.items():
            (row,) = self.report(0, "bench", "--runner", self.runner, "--kernel", kernel,
                                 copy(101))["results"]
            self.assertEqual((row["kernel"], row["instructions"]), (kernel, instructions))

    def test_coverage_is_refused(self):
        self.refuses(f"read only aarch64 code, and the runner is for {TARGET}",
                     "run", "--runner", self.runner, "--coverage")

    def test_golden_vectors_pass_as_c(self):
        self.expect(0, "golden", "--format", "c", "--out", self.folder / "set", "--cases", 2,
                    "--where", "elements<200")
        (self.folder / "main.c").write_text(GOLDEN_PROGRAM)
        count = len(list(self.folder.glob("set/*.c")))
        self.assertGreater(count, 30)
        subprocess.run([*COMPILER, "-std=c99", "-Wall", "-Wextra", "-Werror", f"-DCOUNT={count}",
                        "main.c", *self.flags, "-static", "-o", "main"],
                       cwd=self.folder, check=True)
        self.expect(0, "list", "--runner", self.folder / "main")


@unittest.skipUnless(IS_LINUX, "for ARMv7")
class Armv7(Installed):
    def replay_faults(self, status, kernels, line):
        return self.report(status, "replay", "--target", TARGET, "--runner", "faults", "--kernel",
                           kernels, "--no-shrink", line)

    def test_registers_and_alignment(self):
        findings = (self.replay_faults(1, "copy_assembly.*", copy(9))["findings"] +
                    self.replay_faults(1, "*fpscr", "add type=f32 shape=1 shape1=1")["findings"])
        self.assertEqual(sorted(each["detail"] for each in findings), [
            "run did not restore FPSCR", "run did not restore d8 d9 d10 d11",
            "run did not restore r4",
            "run made a misaligned access at offset 0 of input 0, element [0]"])
        stale = self.report(1, "replay", "--runner", self.runner, "--no-shrink", copy(3))
        self.assertEqual([(each["kernel"], each["kind"]) for each in stale["findings"]],
                         [("stale", "poison")])

    def test_flush_admits_a_neon_body_with_a_scalar_tail(self):
        def line(values):
            return f"add type=f32 shape={len(values)} shape1=1 in={','.join(values)} in1=2e-40"

        body, tail = ["1e-40", "nan:0x7fc12345", "1.2e-38", "1"], ["1e-40", "nan:0x7fc12345"]
        self.replay_faults(0, "add_flushing", line(body + tail))
        self.replay_faults(0, "add_flushing", line(tail) + " subnormals=keep")
        self.replay_faults(1, "add_flushing", line(body) + " subnormals=keep")

    def test_padding_beyond_32_bits_is_declined_as_such(self):
        most = 2**31 - 1
        (declined,) = self.report(
            2, "replay", "--target", TARGET, "conv2d type=qs8 shape=1x3x3x1 in_q=1,0 "
            f"shape1=1x1x1x1 in1_q=1,0 stride={most} pad={most}")["declined"]
        self.assertIn("does not fit the address space", declined["reason"])

    def test_behind_a_command_the_hello_tells_the_target(self):
        command = f"qemu-arm-static {self.runner}"
        (row,) = self.report(0, "bench", "--exec", command, copy(10))["results"]
        self.assertEqual(row["instructions"], 44)
        self.refuses("built for armv7, not for cortex-m4",
                     "list", "--exec", command, "--target", "cortex-m4")

    def test_a_file_that_is_cut_short_is_refused(self):
        short = self.folder / "short"
        short.write_bytes(self.runner.read_bytes()[:100])
        short.chmod(0o755)
        self.refuses("before its hello", "list", "--runner", short)

    @unittest.skipUnless(shutil.which("cmake"), "no cmake")
    def test_cmake_links_a_dynamic_runner(self):
        (self.folder / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.17)
            project(mine C ASM)
            find_package(twincheck REQUIRED)
            add_executable(runner "{HERE}/runner.c" "{HERE}/loops.S")
            target_compile_options(runner PRIVATE {COMPILER[1]})
            target_link_libraries(runner twincheck::runner)""")
        for command in (["-G", "Ninja", "-B", "build", f"-DCMAKE_C_COMPILER={COMPILER[0]}",
                         "-DCMAKE_SYSTEM_NAME=Linux",
                         f"-Dtwincheck_DIR={self.package.parents[1]}/cmake/twincheck"],
                        ["--build", "build"]):
            subprocess.run(["cmake", *command], cwd=self.folder, check=True)
        self.expect(0, "run", "--runner", self.folder / "build/runner", "--kernel", "arm,thumb",
                    "--cases", 20, "--jobs", 1)


if __name__ == "__main__":
    if not (BUILD / "harness" / TARGET).exists():
        print(f"there are no runners for {TARGET}: cross/test builds them")
        sys.exit(SKIPPED)
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
