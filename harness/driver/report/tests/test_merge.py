"""Merged shards count what the whole run counts, and nothing else passes for a whole run."""

import json
import unittest

from flawed import counts, run
from support import DriverTest, twincheck


class Merge(DriverTest):
    def shard(self, share, *arguments):
        path = self.folder / f"{len(list(self.folder.iterdir()))}.json"
        twincheck(*arguments, "--shard", share, "--json", path)
        return path

    def shards(self, count, *arguments):
        return [self.shard(f"{i + 1}/{count}", *arguments) for i in range(count)]

    def edit(self, path, **members):
        path.write_text(json.dumps({**json.loads(path.read_text()), **members}))

    def test_counts_and_findings_are_those_of_the_whole_run(self):
        arguments = run("right,two_kinds,inexact", "--cpu", "max", "--cpu", "cortex-a53", cases=50)
        shards = self.shards(3, *arguments)
        merged = self.report(1, "merge", *shards)
        self.assertEqual(counts(merged), counts(self.report(1, *arguments)))
        self.assertEqual(merged, self.report(1, "merge", *reversed(shards)))
        self.assertNotIn("shard", merged)
        parts = [each for path in shards for each in json.loads(path.read_text())["findings"]]
        self.assertLess(len(merged["findings"]), len(parts))
        for finding in merged["findings"]:
            key = ("kernel", "kind", "cause")
            alike = [each for each in parts if all(each[name] == finding[name] for name in key)]
            self.assertEqual(finding["count"], sum(each["count"] for each in alike))
            self.assertEqual(len(finding["case"]), min(len(each["case"]) for each in alike))

    def test_a_bias_that_every_shard_sees_counts_once(self):
        arguments = run("biased", cases=300)
        shards = self.shards(2, *arguments)
        self.assertEqual([json.loads(path.read_text())["failed"] for path in shards], [1, 1])
        merged = self.report(1, "merge", *shards)
        self.assertEqual(counts(merged), counts(self.report(1, *arguments)))

    def test_more_shards_than_cases(self):
        merged = self.report(0, "merge", *self.shards(3, *run("right", cases=2)))
        self.assertEqual(merged["passed"], 2)

    def test_nothing_checked_in_any_shard(self):
        shards = self.shards(2, *run("hostile*", "--where", "rank=2", cases=4))
        self.refuses("nothing was checked", "merge", *shards)

    def test_a_whole_report_stands_alone(self):
        whole = self.report(1, *run("truncating"))
        merged = self.report(1, "merge", "-", input=json.dumps(whole))
        self.assertEqual(merged, {**whole, "command": "merge"})
        self.assertEqual(merged, self.report(1, "merge", "-", input=json.dumps(merged)))

    def test_stale_entries_show_only_in_the_whole(self):
        known = self.folder / "known"
        known.write_text("truncating value -- real\nright value -- mended\n")
        arguments = run("right,truncating", "--known", known, "--strict-known")
        shards = [self.folder / "a.json", self.folder / "b.json"]
        for share, path in zip(("1/2", "2/2"), shards):
            self.expect(0, *arguments, "--shard", share, "--json", path)
        self.assertIn("line 2 no longer matches", self.expect(1, "merge", *shards).stdout)
        merged = self.report(1, "merge", *shards)
        self.assertEqual(counts(merged), counts(self.report(1, *arguments)))

    def test_missing_repeated_and_incomplete_shards(self):
        second, fifth = (self.shard(f"{i}/6", *run("right")) for i in (2, 5))
        self.refuses("missing shards 1, 3-4, 6 of 6", "merge", fifth, second)
        first, second = self.shards(2, *run("right"))
        self.refuses(f"repeats shard 1/2, which is in {first}", "merge", first, second, first)
        self.assertEqual(self.report(2, "merge", first, second, first)["passed"],
                         self.report(0, *run("right"))["passed"])
        half = self.expect(2, "merge", first, "--json", "-").stdout
        self.refuses("is incomplete: missing shard 2 of 2", "merge", "-", input=half)
        self.edit(second, complete=False, errors=["interrupted"])
        self.refuses(f"{second}: is incomplete: interrupted", "merge", first, second)

    def test_shards_of_other_runs(self):
        known = self.folder / "known"
        known.write_text("right value -- anything\n")
        first = self.shard("1/2", *run("right"))
        passed = json.loads(first.read_text())["passed"]
        others = {
            'seed is "7", not "0"': run("right", "--seed", 7),
            "cases is 9, not 60": run("right", cases=9),
            'where is "rank=1", not unset': run("right", "--where", "rank=1"),
            "only_ops": run("right", "--op", "floor"),
            "only_kernels": run("chatty"),
            'CPU is ["cortex-a53"]': run("right", "--cpu", "cortex-a53"),
            "list of known failures": run("right", "--known", known),
            'runner is "neon"': ("run", "--op", "floor", "--cases", 60),
        }
        for difference, arguments in others.items():
            with self.subTest(difference):
                other = self.shard("2/2", *arguments)
                result = self.refuses(f"another run: its {difference}", "merge", first, other)
                self.assertIn(f"\n{passed} passed", result.stdout)
        self.refuses("number of shards is 3", "merge", first, self.shard("2/3", *run("right")))
        second = self.shard("2/2", *run("right"))
        self.edit(second, version="99.0")
        self.refuses('its version is "99.0"', "merge", first, second)
        self.edit(second, format=2)
        self.refuses("format 2, from a later release", "merge", first, second)

    def test_files_that_are_not_reports(self):
        whole = self.expect(0, *run("right", "--json", "-")).stdout
        replay = self.expect(0, "replay", "floor type=f32 shape=1", "--json", "-").stdout
        texts = {
            "": "not a report from --json",
            whole[:200]: "not a report from --json",
            whole + whole: "not a report from --json",
            "[" * 100000: "not a report from --json",
            "[]": "not a report of twincheck",
            replay: "is a report of `replay`",
            whole.replace('"failed": 0', '"failed": -1', 1): "`failed` is malformed",
        }
        for text, message in texts.items():
            self.refuses(message, "merge", "-", input=text)
        self.refuses("No such file", "merge", self.folder / "absent")
        self.refuses("Is a directory", "merge", self.folder)
        self.refuses("merge needs", "merge")

    def test_a_shard_is_never_overwritten(self):
        shards = self.shards(2, *run("right"))
        before = shards[0].read_bytes()
        for option in "--json", "--junit", "--html":
            self.refuses("holds a shard's report", "merge", option, *shards)
        self.assertEqual(shards[0].read_bytes(), before)


if __name__ == "__main__":
    unittest.main()
