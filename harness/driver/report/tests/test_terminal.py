"""Colour and the progress bar appear on a terminal, and nowhere else."""

import contextlib
import os
import pty
import re
import subprocess
import unittest

from flawed import run
from support import DRIVER, DriverTest

ARGUMENTS = run("right,truncating", cases=200)
BAR = re.compile(r"\r\[=* *\] (\d+)/200 on ")
COLOUR = re.compile("\x1b\\[[0-9;]*m")


def environment(**changes):
    kept = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    return {**kept, "TERM": "xterm", **changes}


def on_terminal(*more, stdout=None, **changes):
    """Returns what a terminal receives."""
    ours, theirs = pty.openpty()
    command = [*DRIVER, *map(str, ARGUMENTS), *more]
    received = b""
    streams = {"stdout": stdout or theirs, "stderr": theirs}
    with subprocess.Popen(command, env=environment(**changes), **streams):
        os.close(theirs)
        with contextlib.suppress(OSError):  # how Linux says that the other side has closed
            while data := os.read(ours, 4096):
                received += data
    os.close(ours)
    return received.decode().replace("\r\n", "\n")


class Terminal(DriverTest):
    def test_colour_and_progress(self):
        shown = on_terminal()
        self.assertIn("\x1b[1;31mFAIL\x1b[0m truncating", shown)
        done = [int(count) for count in BAR.findall(shown)]
        self.assertGreater(len(done), 1)
        self.assertEqual((done, done[-1]), (sorted(done), 200))
        # The bar is wiped, and what stays is what a pipe gets.
        *_, bar, wipe, rest = shown.split("\r")
        self.assertTrue(wipe.isspace() and len(wipe) >= len(bar))
        self.assertEqual(COLOUR.sub("", rest), self.expect(1, *ARGUMENTS).stdout)

    def test_no_color_keeps_the_bar(self):
        shown = on_terminal(NO_COLOR="1")
        self.assertNotIn("\x1b", shown)
        self.assertRegex(shown, BAR)
        self.assertRegex(on_terminal(NO_COLOR=""), COLOUR)

    def test_a_dumb_terminal_gets_neither(self):
        self.assertEqual(on_terminal(TERM="dumb"), self.expect(1, *ARGUMENTS).stdout)

    def test_a_pipe_gets_neither(self):
        command = [*DRIVER, *map(str, ARGUMENTS)]
        result = subprocess.run(command, capture_output=True, env=environment(), check=False)
        self.assertIn(b"FAIL truncating", result.stdout)
        self.assertNotRegex(result.stdout + result.stderr, b"[\r\x1b]")

    def test_no_bar_while_the_text_is_redirected(self):
        with open(self.folder / "text", "w+b") as text:
            self.assertEqual(on_terminal(stdout=text), "")
            text.seek(0)
            self.assertNotIn(b"\x1b", text.read())


if __name__ == "__main__":
    unittest.main()
