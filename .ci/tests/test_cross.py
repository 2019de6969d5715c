"""cross/run and cross/test, on a small project in a folder with a space in its name."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROJECT = {
    "meson.build": """
        project('small', 'c')
        add_languages('c', native: true)
        subdir('harness')
        if get_option('tests')
          unit = executable('unit', 'unit.c', dependencies: dependency('cmocka'))
          test('passes', unit, args: get_option('extra_data'))
          test('fails', unit, args: 'other')
        endif
    """,
    "harness/meson.build":
        "alias_target('programs', executable('twincheck', 'driver.c', native: true))",
    "harness/driver.c": r"""
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include <unistd.h>
        int main(int count, char **words) {
            if (strstr(words[count - 1], "sme") != NULL) {
                printf("%s, %s\n", strcmp(words[1], "list") ? "ran" : "wants a newer QEMU",
                       getenv("TWINCHECK_QEMU") ? getenv("TWINCHECK_QEMU") : words[2]);
                return 0;
            }
            printf("%s %d %d\n", words[count - 1], getchar(), access("here", F_OK));
            return 7;
        }
    """,
    "unit.c": """
        #include <setjmp.h>
        #include <stdarg.h>
        #include <stddef.h>
        #include <cmocka.h>
        int main(int count, char **words) { assert_string_equal(words[count - 1], "a b"); }
    """,
}


class Cross(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.caller = Path(folder.name)
        self.project = self.caller / "my project"
        shutil.copytree(ROOT / "cross", self.project / "cross")
        shutil.copy(ROOT / "meson_options.txt", self.project)
        (self.project / "harness").mkdir()
        for name, text in PROJECT.items():
            (self.project / name).write_text(text)
        (self.caller / "here").write_text("A")
        self.environment = {name: value for name, value in os.environ.items()
                            if not name.startswith("TWINCHECK_")}

    def start(self, script, *arguments):
        with open(self.caller / "here") as stdin:
            return subprocess.Popen([f"my project/cross/{script}", *arguments], cwd=self.caller,
                                    env=self.environment, text=True, stdin=stdin,
                                    stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def finish(self, process, status):
        output, messages = process.communicate()
        self.assertEqual(process.returncode, status, output + messages)
        return output, messages

    def mock(self, name, script):
        path = self.caller / "mocks" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        self.environment["PATH"] = f"{path.parent}:{os.environ['PATH']}"

    def test_runs_pass_everything_through_and_build_once(self):
        processes = [self.start("run"), self.start("run", "list", "a b")]
        results = [self.finish(process, 7) for process in processes]
        self.assertEqual([output for output, _ in results], ["run 65 0\n", "a b 65 0\n"])
        self.assertEqual(sum("building" in messages for _, messages in results), 1)
        self.assertEqual(self.finish(self.start("run"), 7)[1], "")

        (self.project / "harness/driver.c").write_text("#error broken\n")
        output, messages = self.finish(self.start("run"), 2)
        self.assertEqual(output, "")
        self.assertIn("#error broken", messages)

    def test_foreign_folder_is_kept(self):
        mine = self.project / "build-cross/run/mine"
        mine.mkdir(parents=True)
        self.assertIn("in the way", self.finish(self.start("run"), 2)[1])
        self.assertTrue(mine.exists())

    def test_installs_only_what_is_missing(self):
        self.mock("dpkg-query", f'{shutil.which("dpkg-query")} "$@" | sed "s/ libmd-dev=/ =/"')
        self.mock("sudo", 'exec "$@"')
        self.mock("apt-get", 'echo "apt-get $*"; exit 100')
        _, messages = self.finish(self.start("run"), 2)
        self.assertIn("installing libmd-dev\n", messages)
        self.assertIn("--no-install-recommends libmd-dev\n", messages)

    def test_a_target_needs_only_its_own_tools(self):
        self.mock("dpkg-query",
                  f'{shutil.which("dpkg-query")} "$@" | sed -E "s/ (gcc-a|qemu-)[^=]*=/ =/g"')
        self.mock("sudo", 'exec "$@"')
        self.mock("apt-get", "exit 0")
        output, messages = self.finish(self.start("run", "--target", "cortex-m4"), 7)
        self.assertEqual(output, "cortex-m4 65 0\n")
        self.assertIn("installing gcc-arm-none-eabi qemu-system-arm\n", messages)
        self.assertNotIn("aarch64", messages)
        builds = self.project / "build-cross"
        self.assertTrue((builds / "driver/harness/cortex-m4").samefile(
            builds / "run-cortex-m4/harness"))
        self.assertIn("adapters are for aarch64",
                      self.finish(self.start("run", "--target=armv7", "--runner=acl"), 2)[1])

    def test_a_newer_qemu_is_fetched_only_for_a_selection_that_needs_it(self):
        self.mock("apt-get", "exit 100")
        self.mock("micromamba", "exit 1")
        self.assertNotIn("QEMU", self.finish(self.start("run", "--kernel", "neon"), 7)[1])
        self.assertNotIn("QEMU", self.finish(self.start("run", "replay", "sme"), 0)[1])
        output, messages = self.finish(self.start("run", "--kernel", "sme"), 0)
        self.assertEqual(output, "ran, --kernel\n")
        self.assertIn("going on with the installed QEMU", messages)
        self.assertIn("--qemu PATH", self.finish(self.start("run", "--qemu", "newer"), 2)[1])

        self.mock("micromamba", 'mkdir -p "$4/bin" && cp /bin/true "$4/bin/qemu-execve-aarch64"')
        newer = self.project.resolve() / "build-cross/qemu-newer/qemu-aarch64"
        self.assertEqual(self.finish(self.start("run", "--kernel", "sme"), 0)[0], f"ran, {newer}\n")
        self.assertEqual(self.finish(self.start("run", "replay", "sme"), 0),
                         (f"ran, {newer}\n", ""))
        self.assertEqual(self.finish(self.start("run", "--qemu=newer", "sme"), 0)[0],
                         f"ran, --qemu={newer}\n")
        self.assertEqual(self.finish(self.start("run", "--qemu=mine", "--kernel", "sme"), 0)[0],
                         "ran, --qemu=mine\n")

    def test_results_are_counted(self):
        self.environment["TWINCHECK_MESON_OPTIONS"] = "-Dextra_data='a b'"
        self.assertRegex(self.finish(self.start("test"), 1)[0], r"\n1 passed, 1 failed\n$")
        self.assertRegex(self.finish(self.start("test", "passes"), 0)[0],
                         r"\n1 passed, 0 failed\n$")
        self.finish(self.start("test", "--suite", "none"), 2)

        # cross/run borrows this build, but only while it is current.
        self.assertEqual(self.finish(self.start("run"), 7), ("run 65 0\n", ""))
        self.assertEqual(self.finish(self.start("run", "--target", "armv7"), 7)[1], "")
        self.assertEqual(list(self.project.glob("build-cross/run*")), [])
        (self.project / "harness/driver.c").write_text("#warning new\nint main() { return 8; }\n")
        self.finish(self.start("run"), 8)


if __name__ == "__main__":
    unittest.main()
