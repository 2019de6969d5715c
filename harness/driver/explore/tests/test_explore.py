"""`run --explore`, on faults that only rare sizes reach. Counted cases keep it repeatable."""

import json
import shlex
import unittest

from support import BUILD, DriverTest

HIDDEN = ["--runner", BUILD / "harness/driver/explore/tests/hidden-runner"]
MODULES = BUILD / "harness/tests/modules"
USERS = ["--module", MODULES / "none.so", "--runner", MODULES / "runner-none", "--kernel", "hidden"]


def instructions_run(report):
    return sum(row["ran"] for each in report["coverage"] for row in each["functions"])


class Finding(DriverTest):
    def test_a_chain_of_tests_in_a_users_op(self):
        kept = self.folder / "kept.txt"
        run = ["run", *USERS, "--cases", 50]
        report = self.report(1, *run, "--explore-cases", 3000, "--keep", kept)
        finding = report["findings"][0]
        for word in "shape=53x71", "shape1=19", "counts=yes", "signed=2":
            self.assertIn(word, finding["case"].split())
        self.expect(1, *shlex.split(finding["replay"])[1:])

        self.assertEqual(kept.read_text().splitlines()[1:], report["explored"]["kept"])
        replayed = self.report(1, "replay", *USERS, "--coverage", "--no-shrink", kept)
        self.assertEqual(replayed["coverage"], report["coverage"])

        plain = self.report(0, *run, "--coverage")
        gain = instructions_run(report) - instructions_run(plain)
        self.assertEqual(report["explored"]["instructions"], gain)
        self.assertEqual(report["explored"]["cases"], 3000)

    def test_tests_that_share_a_branch_and_a_test_of_the_type(self):
        faults = {"product": "shape=5x37 shape1=113x37", "rank_and_type": "type=f16 shape=11x"}
        for kernel, words in faults.items():
            arguments = ["run", *HIDDEN, "--kernel", kernel, "--cases", 50, "--no-shrink"]
            report = self.report(1, *arguments, "--explore-cases", 1500)
            self.assertIn(words, report["findings"][0]["case"])


class Running(DriverTest):
    def test_right_kernels_pass_whatever_the_jobs(self):
        arguments = ["run", "--cpu", "max", "--op", "pad,add,softmax", "--cases", 20]
        one, two = (self.report(0, *arguments, "--explore-cases", 500, "--jobs", n) for n in (1, 2))
        self.assertEqual(one, two)
        self.assertGreater(one["explored"]["instructions"], 0)

    def test_cases_stay_within_the_selection(self):
        arguments = ["run", "--op", "permute", "--where", "type=qu8 rank=3", "--cases", 2]
        report = self.report(0, *arguments, "--explore-cases", 300)
        self.assertGreater(len(report["explored"]["kept"]), 2)
        for line in report["explored"]["kept"]:
            self.assertRegex(line, r"^permute type=qu8 shape=\d+x\d+x\d+ ")

    def test_shards_explore_for_a_time_and_merge(self):
        paths = [self.folder / f"{i}.json" for i in (1, 2)]
        for i, path in enumerate(paths):
            arguments = ["run", "--op", "fill", "--cases", 4, "--shard", f"{i}/2", "--json", path]
            self.assertIn("\nexplored: ", self.expect(0, *arguments, "--explore", 0.1).stdout)
        kept, page = self.folder / "kept.txt", self.folder / "page.html"
        whole = self.report(0, "merge", *paths, "--keep", kept, "--html", page)
        counts = [json.loads(path.read_text())["explored"]["cases"] for path in paths]
        self.assertEqual(whole["explored"]["cases"], sum(counts))
        self.assertIn(f"Explored: {whole['explored']['cases']} further cases", page.read_text())
        replayed = self.report(0, "replay", kept)
        self.assertEqual(replayed["passed"] + replayed["skipped"], len(whole["explored"]["kept"]))

    def test_refusals(self):
        mine = self.folder / "mine.txt"
        mine.write_text("floor type=f32 shape=1\n")
        self.refuses("--keep needs --explore", "run", "--keep", self.folder / "new.txt")
        self.refuses("not both", "run", "--explore", 1, "--explore-cases", 1)
        self.refuses("not available behind --exec", "run", "--explore", 1, "--exec", "true")
        self.refuses("name another, or delete it", "run", "--explore", 1, "--keep", mine)


if __name__ == "__main__":
    unittest.main()
