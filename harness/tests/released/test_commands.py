"""A runner's source, known failures, a baseline and report members of release 0.1.0 still hold."""

import json
import os
import shlex
import subprocess
import unittest

from stored import HERE, members, rows
from support import BUILD, RUNNER, DriverTest, twincheck

USER = BUILD / "harness/tests/released/released-runner"
NEGATIVE = "floor type=f32 shape=3 in=2,-1.5,0.5"


def kernels(patterns):
    return "--runner", USER, "--kernel", patterns, "--jobs", "1"


class Commands(DriverTest):
    def has_members(self, command, report):
        stored = {member for name, member in rows("members.tsv") if name == command}
        self.assertTrue(stored)
        self.assertEqual(stored - members(report), set())

    def test_right_kernels_pass(self):
        report = self.report(0, "run", *kernels("right.*"), "--cases", "150")
        self.assertEqual([row["cases"] > 0 for row in report["kernels"]], [True] * 3)

    def test_no_kernel_is_sent_what_came_after_it(self):
        result = twincheck("run", *kernels("idle.*"), "--cases", "60", "--no-shrink", "--json", "-")
        findings = json.loads(result.stdout)["findings"]
        self.assertEqual([each["case"] for each in findings if each["kind"] == "crash"], [])
        self.assertEqual(len({each["kernel"] for each in findings}), 14)

    def replay_with_known(self):
        lines = "\n".join(row[3] for row in rows("cases.tsv"))
        options = *kernels("idle.*,right.floor"), "--known", HERE / "known.txt"
        return self.report(0, "replay", *options, "-", input=lines)

    def test_known_failures_describe_the_same_cases(self):
        known = self.replay_with_known()["known"]
        entries = [line for line in (HERE / "known.txt").read_text().splitlines() if " -- " in line]
        self.assertEqual(len(known), len(entries))
        for row in known:
            with self.subTest(row["entry"]):
                self.assertEqual(f"reaches {row['reached']}", row["reason"])

    def test_a_baseline_is_compared_row_by_row(self):
        stored = json.loads((HERE / "baseline.json").read_text())["results"]
        options = *kernels("right.*"), "--baseline", HERE / "baseline.json", "--threshold", "10000"
        report = self.report(0, "bench", *options, "-", input="\n".join(r["case"] for r in stored))
        self.assertEqual(len(report["results"]), len(stored))
        for old, new in zip(stored, report["results"]):
            change = 100 * (new["instructions"] / old["instructions"] - 1)
            self.assertAlmostEqual(new["change_percent"]["instructions"], change, delta=0.1)
        self.has_members("bench", report)

    def test_members_of_run_and_merge(self):
        options = "--op", "floor", "--where", "shape=20 data=negative", "--cases", 9
        report = self.report(1, "run", *kernels("wrong.*"), *options)
        self.has_members("run", report)
        self.has_members("merge", self.report(1, "merge", "-", input=json.dumps(report)))

    def test_members_of_replay(self):
        report = self.report(1, "replay", *kernels("wrong.*"), NEGATIVE)
        self.has_members("replay", report)

    def test_members_of_verify(self):
        report = self.report(1, "verify", *kernels("wrong.*"), HERE / "set")
        self.has_members("verify", report)

    def test_members_of_selftest(self):
        report = self.report(0, "selftest", "--kernel", "pad_q8.pad_not_zero_point.*")
        self.has_members("selftest", report)

    def test_members_of_bisect(self):
        env = {name: value for name, value in os.environ.items() if name[:4] != "GIT_"}
        env["GIT_CONFIG_GLOBAL"] = os.devnull
        git = ["git", "-C", self.folder, "-c", "user.name=test", "-c", "user.email=test@invalid"]
        for runner in RUNNER, USER:
            (self.folder / "build").write_text(shlex.join(["cp", str(runner), "runner"]))
            for words in ["init"], ["add", "build"], ["commit", "--message", runner.name]:
                subprocess.run(git + words, env=env, check=True, capture_output=True)
        options = "--good", "HEAD~", "--bad", "HEAD", "--build", "sh build", "--runner", "runner"
        report = self.report(0, "bisect", *options, NEGATIVE, cwd=self.folder, env=env)
        self.has_members("bisect", report)


if __name__ == "__main__":
    unittest.main()
