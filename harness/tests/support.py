"""What tests of the command line share. Meson passes the programs in the environment."""

import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

# One word, or an emulator and the driver.
DRIVER = shlex.split(os.environ["TEST_DRIVER"])
SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["TEST_BUILD"])
RUNNER = BUILD / "harness" / "twincheck-runner"


def twincheck(*arguments, **options):
    options.setdefault("timeout", 120)
    return subprocess.run(
        [*DRIVER, *map(str, arguments)], capture_output=True, text=True, check=False, **options
    )


class DriverTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="twincheck test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def expect(self, status, *arguments, **options):
        """Runs twincheck, and checks its exit status."""
        result = twincheck(*arguments, **options)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def report(self, status, *arguments, **options):
        """Likewise, and returns its JSON report."""
        return json.loads(self.expect(status, *arguments, "--json", "-", **options).stdout)

    def refuses(self, message, *arguments, **options):
        """Checks for exit status 2, with a message."""
        result = self.expect(2, *arguments, **options)
        self.assertIn(message, result.stderr)
        return result
