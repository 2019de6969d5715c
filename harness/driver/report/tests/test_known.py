"""--known excuses what its entries describe, and nothing else."""

import json
import unittest

from flawed import FLAWED, run
from support import DriverTest, twincheck

RANK_1 = "floor type=f32 shape=1 in=0.5"
RANK_2 = "floor type=f32 shape=1x1 in=0.5"
RANK_3 = "floor type=f32 shape=1x1x1 in=0.5"
LOGISTIC = "activation type=f32 fn=logistic shape=1 in=0"


class Known(DriverTest):
    def known(self, text, encoding="utf-8"):
        path = self.folder / "known.txt"
        path.write_bytes(text.encode(encoding))
        return "--known", path

    def excuses(self, entry, line, kernel="two_kinds", encoding="utf-8"):
        arguments = ("replay", line, "--runner", FLAWED, "--kernel", kernel, "--no-shrink")
        result = twincheck(*arguments, *self.known(entry, encoding), "--json", "-")
        self.assertIn(result.returncode, (0, 1), result.stderr)
        report = json.loads(result.stdout)
        self.assertEqual(report["failed"], result.returncode)
        self.assertEqual(report["excused"] + report["failed"], 1)
        return report["excused"] == 1

    def test_only_its_kernel(self):
        self.assertTrue(self.excuses("right,two_* value -- why", RANK_1))
        self.assertFalse(self.excuses("two value -- why", RANK_1))

    def test_only_its_kind(self):
        self.assertFalse(self.excuses("two_kinds value -- why", RANK_3))
        self.assertFalse(self.excuses("two_kinds unwritten -- why", RANK_1))
        self.assertTrue(self.excuses("two_kinds value,unwritten -- why", RANK_3))

    def test_only_its_predicate(self):
        self.assertTrue(self.excuses("two_kinds value rank=1 has_nan=no -- why", RANK_1))
        self.assertFalse(self.excuses("two_kinds value rank=1 has_nan=no -- why", RANK_2))
        self.assertFalse(self.excuses("two_kinds value rank=1 has_nan=yes -- why", RANK_1))
        self.assertFalse(self.excuses("two_kinds value fn=relu -- another op's key", RANK_1))

    def test_only_its_size_of_error(self):
        self.assertTrue(self.excuses("inexact value error<=5 rank=1 -- why", LOGISTIC, "inexact"))
        self.assertFalse(self.excuses("inexact value error<=3 -- why", LOGISTIC, "inexact"))
        self.assertFalse(self.excuses("two_kinds value error<=1e30 -- must be exact", RANK_1))

    def test_a_new_failure_does_not_shrink_into_a_known_one(self):
        report = self.report(1, *run("two_kinds", *self.known("two_kinds value rank=1 -- why")))
        self.assertGreater(report["excused"], 0)
        lines = [each["case"] for each in report["findings"] if each["kind"] == "value"]
        self.assertTrue(lines)
        for line in lines:
            self.assertRegex(line, r" shape=\d+x\d+( |$)")

    def test_printed_entries_excuse_their_findings(self):
        for kernels in "two_kinds,inexact", "hostile*", "latin1*", "biased":
            with self.subTest(kernels):
                arguments = run(kernels, cases=150)
                text = self.expect(1, *arguments, errors="replace").stdout
                entries = [
                    line.removeprefix("  excuse ")
                    for line in text.split("\n")
                    if line.startswith("  excuse ")
                ]
                known = self.known("\n".join(entries))
                report = self.report(0, *arguments, *known, "--strict-known", errors="replace")
                self.assertEqual(report["findings"], [])

    def test_stale_entries(self):
        known = self.known(
            "truncating value -- real\n"
            "right value -- mended\n"
            "removed value -- no such kernel\n"
            "inexact value -- not in this run\n"
            "truncating value rank=1 -- real, though line 1 has it too\n"
        )
        text = self.expect(0, *run("right,truncating", *known)).stdout
        self.assertEqual(
            [line for line in text.splitlines() if line.startswith("stale")],
            [
                "stale known failure on line 2 no longer matches: right value",
                "stale known failure on line 3 no longer matches: removed value",
            ],
        )
        self.expect(1, *run("right,truncating", *known, "--strict-known"))
        self.refuses("needs --known", *run("right", "--strict-known"))

    def test_as_people_type_them(self):
        entries = (
            "  two_kinds\tvalue\trank=1\t--\twhy -- and more # too",
            "right, two_kinds  unwritten , value  rank = 1 -- why",
            "two_kinds VALUE Rank=1 -- why",
            "two_kinds\u00a0value\u00a0rank=1\u00a0--\u00a0why",
        )
        for entry in entries:
            with self.subTest(entry):
                self.assertTrue(self.excuses(entry, RANK_1))
                self.assertFalse(self.excuses(entry, RANK_2))
        self.assertTrue(self.excuses("inexact value rank=1 error <= 5 -- why", LOGISTIC, "inexact"))
        for encoding in "utf-8-sig", "utf-16":
            text = "# café\r\n\r\ntwo_kinds value -- why\r\n"
            self.assertTrue(self.excuses(text, RANK_1, encoding=encoding))

    def test_bad_entries(self):
        entries = {
            "right value seed=3 -- why": "an entry cannot name a seed",
            "right value rank=1 seed!=3 -- why": "an entry cannot name a seed",
            "right value": "with a reason",
            "right value -- ": "with a reason",
            "right -- why": "expected KERNEL KIND",
            "-- why": "expected KERNEL KIND",
            "right value # rank=1 -- why": "comment",
            "\x1b[1mright\x1b[0m value -- why": "a control character",
            "right valeu -- why": "the kind 'valeu'",
            "right * -- why": "the kind '*'",
            "right value error<=0 -- why": "a multiple of the allowed error",
            "right value error<2 -- why": "error<=",
            "right value error<=2 error<=3 -- why": "twice",
            "right value,crash error<=2 -- why": "kind crash has no size",
            "right value rnak=1 -- why": "rnak",
        }
        for entry, message in entries.items():
            with self.subTest(entry):
                result = self.refuses(message, *run("right", *self.known("# first\n" + entry)))
                self.assertIn("known.txt:2: ", result.stderr)


if __name__ == "__main__":
    unittest.main()
