"""Usage: test_cortex_m.py MESON

Installs the builds for Cortex-M that cross/test has made, and uses them as the manual says.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from support import BUILD, DRIVER, SOURCE, DriverTest

sys.path.append(str(SOURCE / "harness/tests/install"))
from tutorial import TutorialTest, blocks, write_file  # noqa: E402

MESON = sys.argv[1]
PAGE = (SOURCE / "docs/cortex-m.md").read_text()
BOARDS = {"cortex-m55": "mps3-an547", "cortex-m4": "mps2-an386"}
SKIPPED = 77

FINDINGS = {
    "reads_after": ("overread", "touched offset 7, past the end of input 0 (7 bytes)"),
    "reads_before": ("overread", "touched offset -1, before the start of input 0"),
    "straddles_the_end": ("overread", "touched offset 7, past the end of input 0 (7 bytes)"),
    "writes_after": ("overwrite", "touched offset 7, past the end of output 0 (7 bytes)"),
    "writes_input": ("input_write", "wrote at offset 3 of input 0, element [3]"),
    "writes_plan": ("input_write", "wrote at offset 0 of the plan, which it may only read"),
    "writes_packed": ("input_write",
                      "wrote at offset 5 of the packed weights, which it may only read"),
    "reads_after_packed": ("overwrite",
                           "touched offset 16, past the end of the packed weights (16 bytes)"),
    "reads_before_scratch": ("overwrite",
                             "touched offset -1, before the start of scratch (16 bytes)"),
    "reads_null": ("crash", "used a null pointer"),
    "recurses": ("crash", "overflowed the stack"),
    "leaps": ("crash", "overflowed the stack"),
    "spins": ("hang", "did not return within 0.3 s"),
    "is_undefined": ("illegal_instruction", "executed an instruction that this CPU lacks"),
    "faults_while_masked": ("overread", "touched offset 7, past the end of input 0 (7 bytes)"),
    "masks_by_priority": ("abi", "did not restore BASEPRI"),
    "unbalanced": ("abi", "did not restore sp"),
    "asserts": ("crash", "crashed: a call of abort"),
}

POISONED = ("poison", "the result depends on what vector registers or the stack held")

# Passes requests on, and ends the link if two come at once.
ONE_AT_A_TIME = """
import os
while (data := os.read(0, 1 << 20)) and data.count(b"TWCK") <= 1:
    os.write(1, data)
"""


def copy_of(size):
    return f"copy type=qs8 shape={size} in_q=1,0"


class Installed(TutorialTest, DriverTest):
    target = ""

    @classmethod
    def setUpClass(cls):
        temporary = tempfile.TemporaryDirectory()
        cls.addClassCleanup(temporary.cleanup)
        root = Path(temporary.name)
        build = (BUILD / "harness" / cls.target).resolve().parent
        subprocess.run([MESON, "install", "--quiet", "--no-rebuild", "-C", build, "--destdir",
                        root / "an install"], check=True)
        (cls.package,) = root.rglob("twincheck-runner.pc")
        cls.environment = dict(os.environ, PKG_CONFIG_PATH=str(cls.package.parent),
                               PATH=f"{Path(DRIVER[0]).parent}:{os.environ['PATH']}")
        cls.flags = f"-mcpu={cls.target} -mthumb -mfloat-abi=hard"
        # It is linked for the manual's small board.
        write_file(root, blocks("On a real board", PAGE)[1][1].replace("128K", "256K", 1))
        cls.map_folder = root
        cls.misdeeds = root / "misdeeds.elf"
        subprocess.run(["bash", "-ec", f"""
            pkg-config --cflags --libs twincheck-runner >flags
            arm-none-eabi-gcc -O1 {cls.flags} "$0" @flags -o misdeeds.elf""",
                        Path(__file__).with_name("misdeeds.c")],
                       cwd=root, env=cls.environment, check=True)


class OnEachTarget:
    def test_each_misdeed_is_named_and_costs_one_case(self):
        expected = {kernel: (kind, "run " + what) for kernel, (kind, what) in FINDINGS.items()}
        expected |= {"trusts_d7": POISONED, "trusts_ge_flags": POISONED}
        report = self.report(1, "replay", "--runner", self.misdeeds, "--no-shrink", "--timeout",
                             0.3, "--jobs", 1, "--kernel", ",".join(expected), copy_of(7),
                             "fill type=s32 shape=1 value=1", copy_of(8))
        self.assertEqual((report["passed"], report["failed"]), (1, 2))
        self.assertEqual(
            {each["kernel"]: (each["kind"], each["detail"]) for each in report["findings"]},
            expected)

    def test_the_largest_case_fits(self):
        def replay(status, kernel, size):
            return self.report(status, "replay", "--runner", self.misdeeds, "--no-shrink",
                               "--kernel", kernel,
                               f"fill type=s32 shape={size // 4} value=1 warmup=yes")

        (too_large,) = replay(2, "idle", 1 << 20)["declined"]
        memory = 1024 * int(re.search(r"(\d+) KiB", too_large["reason"])[1])
        self.assertIn(f"| 128 KiB | {memory // 1024} KiB |", PAGE)
        report = replay(1, "idle", memory)
        self.assertEqual([each["kind"] for each in report["findings"]], ["unwritten"])
        self.assertEqual([each["stack"] for each in report["kernels"] if each["cases"]], [400])
        (too_greedy,) = replay(2, "greedy", 4)["declined"]
        self.assertIn("do not fit the runner's RAM", too_greedy["reason"])

    def test_planted_faults(self):
        report = self.report(0, "selftest", "--target", self.target, "--no-shrink", "--jobs", 1,
                             *self.faults)
        self.assertGreaterEqual(report["passed"], 10)


class M55(Installed, OnEachTarget):
    target = "cortex-m55"
    faults = "--kernel", "copy_helium", "--timeout", 0.5

    def test_manual(self):
        for title in "From a function to a finding", "On a real board":
            self.follow(title, self.folder, PAGE)

    def test_messages_need_no_c99_formats(self):
        """Debian's newlib would print the letters in place of the number."""
        archive = (self.package.parents[1] / "libtwincheck-runner.a").read_bytes()
        self.assertEqual(re.findall(rb"[ -~]{4,} %[zt][dux][ -~]*", archive), [])


class M4(Installed, OnEachTarget):
    target = "cortex-m4"
    faults = "--kernel", "copy_words,fully_connected_dsp"

    def test_a_board_has_one_program_and_one_request_at_a_time(self):
        command = shlex.join([sys.executable, "-c", ONE_AT_A_TIME]) + " | " + shlex.join([
            "flock", "-w", "5", str(self.folder / "board"), "qemu-system-arm", "-M",
            BOARDS[self.target], "-display", "none", "-monitor", "none", "-serial", "none",
            "-semihosting-config", "enable=on,target=native", "-kernel", str(self.misdeeds)])
        report = self.report(1, "run", "--exec", command, "--jobs", 2, "--kernel", "idle",
                             "--cases", 100, "--where", "type=s32")
        self.assertEqual({each["kind"] for each in report["findings"]}, {"unwritten"})

    def test_shards_merge_to_the_most_stack(self):
        shards = [self.folder / f"{i}.json" for i in (1, 2)]
        for path in shards:
            self.expect(1, "run", "--runner", self.misdeeds, "--kernel", "idle", "--cases", 4,
                        "--no-shrink", "--shard", f"{path.stem}/2", "--json", path)
        self.assertIn("(stack 400 B)", self.expect(1, "merge", *shards).stdout)

    def check_project(self, commands):
        """They build `runner` in `build`, with the small board's map."""
        shutil.copy(Path(__file__).with_name("misdeeds.c"), self.folder)
        self.shell(commands, self.folder)
        result = self.expect(2, "replay", "--runner", self.folder / "build/runner", "--kernel",
                             "reads_after", copy_of(100000))
        self.assertIn("do not fit the runner's memory", result.stdout)

    def test_meson(self):
        write_file(self.folder, f"""# meson.build
            project('mine', 'c')
            executable('runner', 'misdeeds.c', dependencies: dependency('twincheck-runner'),
                       link_args: '-L{self.map_folder}')""")
        setup = [MESON, "setup", "build", "--cross-file", SOURCE / "cross/cortex-m4.ini",
                 "--pkg-config-path", self.package.parent]
        self.check_project(shlex.join(map(str, setup)) + "; ninja -C build")

    @unittest.skipUnless(shutil.which("cmake"), "no cmake")
    def test_cmake(self):
        write_file(self.folder, f"""# CMakeLists.txt
            cmake_minimum_required(VERSION 3.17)
            project(mine C)
            find_package(twincheck REQUIRED)
            add_executable(runner misdeeds.c)
            target_link_directories(runner PRIVATE "{self.map_folder}")
            target_link_libraries(runner twincheck::runner)""")
        self.check_project(f"""
            CC=arm-none-eabi-gcc CFLAGS='{self.flags}' cmake -G Ninja -B build \\
                -DCMAKE_SYSTEM_NAME=Generic -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY \\
                -Dtwincheck_DIR='{self.package.parents[1]}/cmake/twincheck'
            cmake --build build""")


if __name__ == "__main__":
    if not all((BUILD / "harness" / target).exists() for target in BOARDS):
        sys.exit(SKIPPED)
    unittest.main(argv=[sys.argv[0], *(sys.argv[2:] or ["M55", "M4"])])
