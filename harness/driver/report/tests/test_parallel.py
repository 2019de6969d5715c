"""Shards that GNU parallel drives divide a run exactly."""

import os
import shlex
import shutil
import subprocess
import unittest

from flawed import counts, skip_script
from support import DRIVER, DriverTest


def has_gnu_parallel():
    if shutil.which("parallel") is None:
        return False
    return b"GNU" in subprocess.run(["parallel", "--version"], capture_output=True).stdout


class Parallel(DriverTest):
    def test_shards_divide_a_run_exactly(self):
        # 7 does not divide 15. Equal sums of elements and errors for every op and kernel mean the
        # same cases, not just as many.
        arguments = ("run", "--cases", "15", "--seed", "11", "--jobs", "1")
        command = shlex.join([*DRIVER, *arguments]) + " --shard {}/7 --json shard-{}.json"
        subprocess.run(
            ["parallel", "--plain", "--jobs", "2", command, ":::", *"1234567"],
            cwd=self.folder,
            env={**os.environ, "PARALLEL_HOME": str(self.folder), "PARALLEL_SHELL": "/bin/sh"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            check=True,
            timeout=200,
        )
        shards = sorted(self.folder.glob("shard-*.json"))
        whole = self.report(0, *arguments)
        self.assertGreaterEqual(whole["passed"], 15 * len(whole["ops"]))
        self.assertEqual(counts(self.report(0, "merge", *shards)), counts(whole))
        self.refuses("missing shard 7 of 7", "merge", *shards[:-1])


if __name__ == "__main__":
    if not has_gnu_parallel():
        skip_script("GNU parallel is not installed")
    unittest.main()
