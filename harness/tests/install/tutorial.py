"""Follows the manual's tutorials: writes the files that they show, and runs their commands."""

import re
import subprocess
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]
KERNELS = "".join((SOURCE / "docs" / name).read_text()
                  for name in ("your-kernels.md", "your-build.md"))
OPS = (SOURCE / "docs/your-ops.md").read_text()
SCALABLE = (SOURCE / "docs/scalable.md").read_text()
C_SECTIONS = ("A first kernel", "A family of kernels", "Padding",
              "The libraries without the harness")
NUMBER = r"(?<![\w.])-?\d[\d.e+-]*"


def blocks(title, page=KERNELS):
    """The language and text of each code block in a section."""
    section = page.split(f"\n## {title}\n")[1].split("\n## ")[0]
    return re.findall(r"^```(\w+)\n(.*?)^```$", section, re.M | re.S)


def write_file(folder, text):
    path = folder / re.match(r"(?://|/\*|#) ([\w./-]+)", text)[1]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def output_pattern(shown):
    """`...` stands for any lines. The numbers of a finding follow the generators, so may differ."""
    pattern = ""
    for line in shown.splitlines(keepends=True):
        pieces = re.split(NUMBER, line) if "FAIL" in shown else [line]
        pattern += r"(.*\n)*" if line == "...\n" else r"\S+".join(map(re.escape, pieces))
    return rf"\A{pattern}\Z"


class TutorialTest(unittest.TestCase):
    """Needs self.environment, in which the commands find an installed twincheck."""

    def shell(self, script, folder, status=0):
        result = subprocess.run(["bash", "-ec", script], cwd=folder, env=self.environment,
                                capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, status, f"{script}\n{result.stdout}{result.stderr}")
        return result.stdout

    def follow(self, title, folder, page=KERNELS):
        """Returns what the last command printed."""
        output = None
        for language, text in blocks(title, page):
            if language != "console":
                write_file(folder, text)
                continue
            for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.M):
                status = 1 if re.search(r"[1-9]\d* failed", shown) else 0
                output = self.shell(command, folder, status)
                self.assertRegex(output, output_pattern(shown), command)
                for replay in re.findall(r"^ +replay +(.*)", output, re.M):
                    self.shell(replay, folder, 1)
        self.assertIsNotNone(output, f"no command under {title}")
        return output

    def follow_ops(self, folder):
        for title in "A gated activation", "Parameters":
            self.follow(title, folder, OPS)

    def follow_ops_in_cpp(self, folder):
        """After follow_ops."""
        self.shell("""
            g++ -std=c++20 -shared -fPIC -x c++ swiglu_module.c @module-flags -o cpp.so
            g++ -std=c++20 -shared -fPIC -x c++ quantize_blocks.c @module-flags -o blocks.so
            aarch64-linux-gnu-g++ -std=c++20 -static -x c++ swiglu_runner.c @flags -o cpp
            twincheck run --module cpp.so --module blocks.so --runner ./cpp --cases 20""", folder)

    def follow_cpp(self, folder):
        output = self.follow("C++", folder)
        self.assertIn("no bias yet", output)
        self.assertRegex(output, r"\n10\d passed, 0 failed, \d+ skipped\n")
