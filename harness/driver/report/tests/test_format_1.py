"""Reports of format 1 stay readable, and their members stay. Never regenerate format-1/."""

import json
import unittest
from pathlib import Path

from flawed import FLAWED, run
from support import DriverTest

SHARDS = sorted((Path(__file__).parent / "format-1").glob("shard-*.json"))


def members(value, path=""):
    """The path and type of every value in a report."""
    found = {(path, type(value).__name__)}
    if isinstance(value, dict):
        found.update(*(members(item, f"{path}.{name}") for name, item in value.items()))
    elif isinstance(value, list):
        found.update(*(members(item, f"{path}[]") for item in value))
    return found


class Format1(DriverTest):
    def test_stored_shards_merge(self):
        report = self.report(1, "merge", *SHARDS)
        self.assertEqual([report[name] for name in ("passed", "failed", "skipped")], [5, 7, 4])
        self.assertEqual(
            [(each["kernel"], each["count"], each["case"]) for each in report["findings"]],
            [
                ("inexact", 3, "activation type=f32 shape=1x1 fn=logistic in=0"),
                ("truncating", 4, "floor type=f32 shape=1 in=-1.2"),
            ],
        )
        self.assertEqual(report["kernels"][0]["errors"], [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7])
        self.assertEqual([row["elements"] for row in report["ops"]], [51, 32])
        self.assertEqual([row["excused"] for row in report["known"]], [4, 0])

    def test_members_that_a_later_release_adds_do_no_harm(self):
        later = {**json.loads(SHARDS[1].read_text()), "energy": {"joules": 1.5}}
        later["grid"][0]["seconds"] = 0.25
        merged = self.report(1, "merge", SHARDS[0], "-", input=json.dumps(later))
        self.assertEqual(merged, self.report(1, "merge", *SHARDS))

    @unittest.skipUnless(FLAWED.exists(), "this build has no runner")
    def test_a_new_report_has_every_stored_member(self):
        known = self.folder / "known"
        known.write_text("right value -- mended\n")
        options = ("--where", "elements<=12", "--shard", "1/2", "--known", known)
        new = self.report(1, *run("right,truncating,inexact", *options))
        self.assertEqual(members(json.loads(SHARDS[0].read_text())) - members(new), set())


if __name__ == "__main__":
    unittest.main()
