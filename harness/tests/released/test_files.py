"""Case lines, vectors and flags of release 0.1.0 mean what they meant. These need no runner."""

import re
import shutil
import unittest

from stored import HERE, describe, rows
from support import DriverTest


class Files(DriverTest):
    def golden(self, lines):
        self.expect(0, "golden", "--out", self.folder / "set", "-", input="\n".join(lines))
        vectors = [each.parent for each in self.folder.glob("set/*/case.txt")]
        return {vector.name: describe(vector) for vector in vectors}

    def test_case_lines_print_the_same_and_give_the_same_data(self):
        cases = rows("cases.tsv")
        written = self.golden(row[-1] for row in cases)
        for row in cases:
            with self.subTest(row[-1]):
                self.assertEqual(written.get(row[0]), row[:4])

    def test_each_other_spelling_is_the_line_that_it_prints_as(self):
        cases = [row for row in rows("cases.tsv") if len(row) == 5]
        self.assertEqual(set(self.golden(row[3] for row in cases)), {row[0] for row in cases})

    def test_a_stored_set_verifies(self):
        report = self.report(0, "verify", "--reference-only", HERE / "set")
        self.assertEqual((report["passed"], report["skipped"]), (6, 0))

    def test_its_checksums_still_count(self):
        copy = shutil.copytree(HERE / "set", self.folder / "set")
        with next(copy.glob("pool2d*/case.txt")).open("a") as file:
            file.write("# edited\n")
        report = self.report(1, "verify", "--reference-only", copy)
        self.assertEqual([finding["kind"] for finding in report["findings"]], ["checksum"])

    def test_a_stored_set_can_be_added_to(self):
        copy = shutil.copytree(HERE / "set", self.folder / "set")
        self.expect(0, "golden", "--force", "--out", copy, "floor type=f32 shape=3")
        self.assertEqual(self.report(0, "verify", "--reference-only", copy)["passed"], 7)
        old, new = ((each / "SHA256SUMS").read_text() for each in (HERE / "set", copy))
        self.assertLess(set(old.splitlines()), set(new.splitlines()))

    def test_every_flag_is_accepted(self):
        for command, flags in rows("flags.tsv"):
            self.expect(2, command, "--no-such-flag", "--help")
            listed = self.expect(0, command, "--help").stdout.split()
            for words in map(str.split, re.split(" (?=--)", flags)):
                words += ["--known", "known.txt"] if words == ["--strict-known"] else []
                with self.subTest(command=command, flag=words[0]):
                    self.expect(0, command, *words, "--help", cwd=self.folder)
                    self.assertIn(words[0], listed)


if __name__ == "__main__":
    unittest.main()
