"""A kernel is never called outside its declared limits, and is still checked inside them."""

import unittest

from support import BUILD, DriverTest

RUNNER = "--runner", BUILD / "harness/tests/twincheck-runner-limited", "--jobs", 1
LIMITS = "tile", "whole_rows", "dense_rows", "matrix", "aligned", "multiple"


class Limits(DriverTest):
    def test_a_declared_limit_passes_and_wastes_no_case(self):
        report = self.report(0, "run", *RUNNER, "--kernel", ",".join(LIMITS), "--cases", 400)
        self.assertEqual(report["skipped"], 0)

    def test_an_undeclared_limit_fails(self):
        names = [name + "_undeclared" for name in LIMITS]
        report = self.report(1, "run", *RUNNER, "--kernel", ",".join(names), "--cases", 400,
                             "--no-shrink")
        self.assertEqual({each["kernel"] for each in report["findings"]}, set(names))

    def test_gaps_between_rows_remain(self):
        replay = "replay", *RUNNER, "--kernel", "ignores_gaps", "--no-shrink"
        self.expect(0, *replay, "copy type=f32 shape=2x2x4 gap=3,0,1")
        self.expect(1, *replay, "copy type=f32 shape=2x2x4 gap=0,1,0")

    def test_cuts_move_to_tiles_and_shrink_to_the_least_multiple(self):
        line = "copy type=f32 shape=147 split=0,2"
        (finding,) = self.report(1, "replay", *RUNNER, "--kernel", "faulty", line)["findings"]
        self.assertIn(" shape=42 ", finding["case"])


if __name__ == "__main__":
    unittest.main()
