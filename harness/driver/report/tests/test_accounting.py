"""A pass accounts for every kernel: checked on enough cases, or not run for a stated reason."""

import json
import platform
import unittest

from flawed import counts
from support import BUILD, DriverTest, twincheck

ELUSIVE = BUILD / "harness/driver/report/tests/elusive-runner"
UNCHECKED = {
    "contradictory": "no case that was drawn meets its types and `where`",
    "declining": "it declines every case: not implemented",
    "empty": "it declines every case that has an element to judge: has elements",
    "futuristic": "this twincheck does not know the CPU feature 0x40000000",
}
UNJUDGED = "softmax type=f32 shape=2 in=nan,1"


def run(kernels: str, *more: object, cases: int = 20, jobs: int = 1) -> tuple[object, ...]:
    return ("run", "--runner", ELUSIVE, "--kernel", kernels, "--cases", cases, "--jobs", jobs,
            *more)


def column(rows: list[dict[str, object]], name: str) -> dict[object, object]:
    return {row["kernel"]: row[name] for row in rows}


class Accounting(DriverTest):
    def shards(self, *arguments: object) -> list[object]:
        paths = [self.folder / f"{i}.json" for i in (1, 2, 3)]
        for i, path in enumerate(paths, 1):
            twincheck(*arguments, "--shard", f"{i}/3", "--json", path)
        return [*paths]

    def test_an_unchecked_kernel_is_named_with_its_cause(self) -> None:
        result = self.expect(2, *run(",".join(["plain", *UNCHECKED])), "--json", "-")
        for kernel, cause in UNCHECKED.items():
            self.assertIn(f"{kernel} was not checked: {cause}", result.stderr)
        report = json.loads(result.stdout)
        self.assertFalse(report["complete"])
        self.assertEqual(len(report["errors"]), len(UNCHECKED))

    def test_each_kernel_gets_100_cases_or_as_many_as_asked(self) -> None:
        for cases, due in (7, 7), (150, 100):
            checked = column(self.report(0, *run("sized_*", cases=cases))["kernels"], "checked")
            self.assertEqual(checked, {f"sized_{i + 1}": due for i in range(12)})

    def test_further_cases_reach_a_kernel_that_takes_few_whatever_the_jobs(self) -> None:
        report = self.report(0, *run("plain,choosy"))
        self.assertGreaterEqual(min(column(report["kernels"], "checked").values()), 20)
        self.assertEqual(report, self.report(0, *run("plain,choosy", jobs=3)))

    def test_merge_judges_the_shards_together(self) -> None:
        arguments = run("plain,sized_*")
        merged = self.report(0, "merge", *self.shards(*arguments))
        self.assertEqual(counts(merged), counts(self.report(0, *arguments)))
        shards = self.shards(*run("plain,contradictory"))
        self.refuses("contradictory was not checked", "merge", *shards)

    def test_a_pattern_that_matches_nothing(self) -> None:
        line = "floor type=f32 shape=4"
        self.expect(0, "golden", "--out", self.folder / "set", line)
        for command in ["run"], ["replay", line], ["verify", self.folder]:
            self.refuses("--kernel plian: the runner has no such kernel", *command,
                         "--runner", ELUSIVE, "--kernel", "plain,plian")

    def test_kernels_that_selectors_leave_out(self) -> None:
        arguments = run("plain,matrices", "--where", "rank=1")
        reasons = column(self.report(0, *arguments)["not_run"], "reason")
        self.assertEqual(reasons["matrices"], "left out by --where")
        self.assertEqual(reasons["declining"], "left out by --kernel")
        self.assertNotIn("plain", reasons)
        self.assertIn("not run left out by --where: matrices", self.expect(0, *arguments).stdout)
        self.refuses("--require-all: matrices was not run", *arguments, "--require-all")
        shards = self.shards(*arguments)
        self.expect(0, "merge", *shards)
        self.refuses("--require-all: matrices was not run", "merge", *shards, "--require-all")
        report = self.report(0, "run", "--op", "floor", "--cases", 2)
        self.assertIn("left out by --op", column(report["not_run"], "reason").values())

    def test_where_does_not_excuse_a_kernel_that_takes_nothing(self) -> None:
        self.refuses("declining was not checked", *run("plain,declining", "--where", "rank=1"))

    @unittest.skipIf(platform.machine() == "aarch64", "needs QEMU's models")
    def test_a_kernel_needs_only_one_cpu_with_its_features(self) -> None:
        arguments = run("plain,dot_product", "--cpu", "cortex-a53")
        reasons = column(self.report(0, *arguments)["not_run"], "reason")
        self.assertEqual(reasons["dot_product"], "the CPU lacks dotprod")
        both = self.report(0, *arguments, "--cpu", "max")
        self.assertNotIn("dot_product", column(both["not_run"], "reason"))

    def test_a_case_with_nothing_to_judge_is_skipped(self) -> None:
        self.refuses("nothing was checked", "replay", UNJUDGED)
        report = self.report(0, "replay", "-", input=f"{UNJUDGED}\nsoftmax type=f32 shape=2\n")
        self.assertEqual((report["passed"], report["skipped"]), (1, 1))
        self.expect(0, "golden", "--out", self.folder / "set", UNJUDGED)
        self.refuses("nothing was checked", "verify", self.folder)
        self.refuses("nothing was checked", "verify", self.folder, "--reference-only")

    def test_an_empty_tensor_passes(self) -> None:
        line = "floor type=f32 shape=3x0"
        self.assertEqual(self.report(0, "replay", line)["passed"], 1)
        self.expect(0, "golden", "--out", self.folder / "set", line)
        self.assertEqual(self.report(0, "verify", self.folder)["passed"], 1)

    def test_the_share_that_is_too_wide_follows_the_contract(self) -> None:
        line = "fully_connected type=f16 shape=1x4096 shape1=4x4096 data=signs"
        for math, too_wide in ("f32", 0), ("f16", 4):
            row, = self.report(0, "replay", f"{line} math={math}")["ops"]
            self.assertEqual((row["elements"], row["too_wide"]), (4, too_wide))


if __name__ == "__main__":
    unittest.main()
