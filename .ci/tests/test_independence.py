"""Plants each kind of dependence in a small project and expects the check to name it."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).resolve().parents[1] / "independence.py"
PROJECT = {
    "meson.build": "project('p', 'c')\n"
                   "static_library('p', 'ref/ref.c', 'ref/base/base.c', 'neon/neon.c')\n",
    "ref/base/base.h": "int one(void);\n",
    "ref/base/base.c": '#include "base.h"\nint one(void) { return 1; }\n',
    "ref/ref.h": "int exact(void);\n",
    "ref/ref.c": "int exact(void) { return 1; }\n",
    "neon/neon.c": "int fast(void) { return 1; }\n",
    "ops/bridge.h": '#include "../ref/ref.h"\n',
}
CALLS_EXACT = "int exact(void);\nint call(void) { return exact(); }\n"


def check(changes, rules=("ref:neon", "neon:ref")):
    with tempfile.TemporaryDirectory() as root:
        for name, text in (PROJECT | changes).items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
        for command in (["meson", "setup", "build"], ["ninja", "-C", "build"]):
            subprocess.run(command, cwd=root, check=True, stdout=subprocess.DEVNULL)
        return subprocess.run([sys.executable, CHECK, root, f"{root}/build", *rules],
                              capture_output=True, text=True)


class Independence(unittest.TestCase):
    def test_separate_folders_pass(self):
        self.assertEqual(check({}).returncode, 0)

    def test_indirect_include_fails(self):
        result = check({"neon/neon.c": '#include "../ops/bridge.h"\n'})
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, r"neon\.c includes .*ref\.h")

    def test_call_without_include_fails(self):
        result = check({"ref/ref.c": "int fast(void);\nint exact(void) { return fast(); }\n"})
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, r"ref\.c links fast")

    def test_a_rule_goes_one_way(self):
        self.assertEqual(check({"neon/neon.c": CALLS_EXACT}, ["ref:neon"]).returncode, 0)

    def test_a_folder_may_use_itself_but_not_the_rest_of_its_parent(self):
        rules = ["ref/base:neon,ref"]
        self.assertEqual(check({}, rules).returncode, 0)
        result = check({"ref/base/base.c": CALLS_EXACT}, rules)
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, r"base\.c links exact")

    def test_a_folder_that_has_moved_fails(self):
        result = check({}, ["ref:noen"])
        self.assertEqual(result.returncode, 1)
        self.assertIn("compiles nothing in", result.stderr)


if __name__ == "__main__":
    unittest.main()
