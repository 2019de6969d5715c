"""Findings that share a cause are one entry, and others are not."""

import re
import unittest

from support import BUILD, DriverTest

RUN = ("run", "--runner", BUILD / "harness/driver/report/tests/related-runner", "--cases", 200,
       "--jobs", 1)


def entries(text):
    """The kernels that each entry names."""
    return [sorted(re.findall(r"^(?:FAIL|  also) +([\w ]+): ", entry, re.M))
            for entry in text.split("\n\n") if entry.startswith("FAIL")]


class Groups(DriverTest):
    def test_one_entry_for_each_bug_and_memory_errors_first(self):
        report = self.folder / "report.json"
        text = self.expect(1, *RUN, "--json", report).stdout
        self.assertEqual(entries(text)[0], ["overreading"])
        self.assertCountEqual(entries(text)[1:], [
            ["truncating", "truncating too"], ["saturating"], ["floor_nan", "relu_nan"]])
        self.assertEqual(len(self.report(1, "merge", report)["findings"]), 6)
        self.assertEqual(entries(self.expect(1, "merge", report).stdout), entries(text))

    def test_the_excuse_of_an_entry_covers_all_of_it(self):
        text = self.expect(1, *RUN).stdout
        excuses = re.findall(r"^  excuse +(.*)$", text, re.M)
        self.assertEqual(len(excuses), 4)
        (self.folder / "known.txt").write_text("\n".join(excuses))
        self.expect(0, *RUN, "--known", self.folder / "known.txt", "--strict-known")

    def test_nothing_is_grouped_without_shrinking(self):
        self.assertNotIn("\n  also", self.expect(1, *RUN, "--no-shrink").stdout)


if __name__ == "__main__":
    unittest.main()
