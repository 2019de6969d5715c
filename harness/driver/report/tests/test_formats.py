"""JUnit and HTML say what the JSON says, and keep users' text as text."""

import json
import re
import shutil
import subprocess
import unittest
from html.parser import HTMLParser
from xml.etree import ElementTree

from flawed import FLAWED, run
from support import DriverTest

MARKUP = "<script>alert(1)</script>]]>&amp;\"' $(false)`false`"
HIDDEN = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\uffff]")
TAGS = set(
    "html head meta title style body h1 h2 h3 p span code small b div table thead tr th td article "
    "dl dt dd figure figcaption svg path rect text details summary".split()
)


class Page(HTMLParser):
    """Lists (tag, attributes, text) for every element, and insists that tags are balanced."""

    def __init__(self, source):
        super().__init__()
        self.open, self.elements = [], []
        self.feed(source)
        assert not self.open

    def handle_starttag(self, tag, attrs):
        self.elements.append([tag, dict(attrs), ""])
        if tag != "meta":
            self.open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self.open.pop()[0] == tag

    def handle_data(self, data):
        for element in self.open:
            element[2] += data

    def find(self, tag, style=""):
        return [
            (attributes, text)
            for name, attributes, text in self.elements
            if name == tag and set(style.split()) <= set(attributes.get("class", "").split())
        ]

    def texts(self, tag, style=""):
        return [text for _, text in self.find(tag, style)]


def marked_cells(path):
    """The (row, column) of each cell that a path of a map covers."""
    height = int(path["stroke-width"]) + 1
    width = int(path["stroke-dasharray"].split()[0]) + 1
    return {
        (int(float(y)) // height, int(x) // width + i)
        for x, y, length in re.findall(r"M(\d+) ([\d.]+)h(\d+)", path["d"])
        for i in range(int(length) // width)
    }


class Formats(DriverTest):
    def publish(self, status, *arguments):
        """Writes every format, and checks what holds for any report."""
        paths = {name: self.folder / f"report.{name}" for name in ("json", "junit", "html")}
        options = [word for name, path in paths.items() for word in (f"--{name}", path)]
        result = self.expect(status, *arguments, *options, errors="replace")
        self.text = result.stdout
        self.json = json.loads(paths["json"].read_bytes())
        self.junit = ElementTree.parse(paths["junit"]).getroot()
        source = paths["html"].read_bytes().decode()
        self.page = Page(source)
        for written in result.stdout, result.stderr, source, paths["junit"].read_bytes().decode():
            self.assertIsNone(HIDDEN.search(written))
        self.check_junit(status)
        self.check_page(status)

    def check_junit(self, status):
        suite = self.junit.find("testsuite")
        tags = {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}
        for attribute, tag in tags.items():
            self.assertEqual(int(suite.get(attribute)), len(suite.findall(tag)))
            self.assertEqual(self.junit.get(attribute), suite.get(attribute))
        self.assertEqual(int(suite.get("skipped")), len(suite.findall("*/skipped")))
        worst = 2 if suite.findall("*/error") else 1 if suite.findall("*/failure") else 0
        self.assertEqual(worst, status)
        names = [(test.get("classname"), test.get("name")) for test in suite.iter("testcase")]
        self.assertEqual(len(names), len(set(names)))
        for row in self.json.get("grid", []):
            self.assertIn((f"twincheck.{row['op']}", f"{row['type']} on {row['cpu']}"), names)
        self.assertEqual(len(self.junit_findings()), len(self.json["findings"]))

    def check_page(self, status):
        for tag, attributes, _ in self.page.elements:
            self.assertIn(tag, TAGS)
            self.assertFalse([name for name in attributes if re.match("on|src|href|style", name)])
        self.assertNotRegex(self.page.texts("style")[0], r"url\(|@import")
        self.assertIn(("passed", "failed", "incomplete")[status], self.page.texts("h1")[0])
        for outcome in "passed", "failed", "skipped":
            self.assertIn(f"{self.json[outcome]} {outcome}", self.page.texts("div", "card"))
        self.assertEqual(len(self.page.find("article")), len(self.json["findings"]))

    def junit_findings(self):
        return self.junit.findall(".//testcase[@classname='twincheck.findings']")

    def test_a_pass_on_two_cpus(self):
        self.publish(0, *run("right", "--cpu", "cortex-a53", "--cpu", "max"))
        self.assertEqual(self.page.texts("td", "cell passed"), [str(self.json["passed"] // 2)] * 2)
        self.assertEqual(self.junit.get("tests"), "3")

    def test_findings_with_their_maps_and_errors(self):
        self.publish(1, *run("right,two_kinds,inexact"))
        findings = self.json["findings"]
        self.assertEqual({each["kind"] for each in findings}, {"value", "unwritten"})
        maps = self.page.find("path", "wrong")
        self.assertEqual(len(maps), len(findings))
        replays = [text for text in self.page.texts("dd") if " replay " in text]
        self.assertIn("two_kinds", replays[0], "the gravest comes first")
        for finding, test in zip(findings, self.junit_findings()):
            self.assertEqual(test.find("failure").get("type"), finding["kind"])
            self.assertIn(finding["replay"], test.find("failure").text)
            path, _ = maps[replays.index(finding["replay"])]
            rows = enumerate(finding["map"])
            wrong = {(y, x) for y, row in rows for x, cell in enumerate(row) if cell == "#"}
            self.assertEqual(marked_cells(path), wrong)
        bins = [sum(each) for each in zip(*(row["errors"] for row in self.json["kernels"]))]
        self.assertEqual(self.page.texts("text", "count"), [str(count) for count in bins])
        self.assertGreater(bins[10], 0)

    def test_hostile_names_and_reasons(self):
        self.publish(1, *run("hostile*"))
        self.assertIn(MARKUP, self.page.texts("h3")[0])
        self.assertIn(MARKUP, self.junit_findings()[0].get("name"))
        self.assertIn(MARKUP, self.json["declined"][0]["reason"])
        self.assertIn(MARKUP, self.page.texts("dl", "remarks")[0])
        self.assertEqual(len(re.findall(r"^\d+ passed", self.text, re.MULTILINE)), 1)

    def test_a_name_that_is_not_utf8_groups_its_failures(self):
        plain = self.report(1, *run("truncating"))["findings"]
        self.publish(1, *run("latin1*"))
        self.assertEqual(
            [(each["kernel"], each["count"]) for each in self.json["findings"]],
            [("latin1_?", each["count"]) for each in plain],
        )

    def test_the_replay_line_on_the_page_runs(self):
        runner = self.folder / "<b onclick=\"x\"> & '$(false)"
        shutil.copy(FLAWED, runner)
        for kernel in "hostile*", "latin1*":
            self.publish(1, "run", "--runner", runner, "--kernel", kernel, "--cases", 20)
            self.assertIn(str(runner), self.page.texts("code"))
            named = self.junit.find(".//property[@name='runner']")
            self.assertEqual(named.get("value"), str(runner))
            line = self.page.texts("dd", "copy")[0]
            words = subprocess.check_output(["sh", "-c", f"printf '%s\\0' {line}"]).split(b"\0")
            again = self.report(1, *(word.decode() for word in words[1:-1]), errors="replace")
            self.assertEqual(again["findings"][0]["kernel"], self.json["findings"][0]["kernel"])

    def test_known_failures(self):
        known = self.folder / "known"
        known.write_text(f"truncating value -- {MARKUP}\nright value -- mended\n")
        self.publish(0, *run("right,truncating", "--known", known))
        self.assertIn(MARKUP, self.page.texts("dl", "remarks")[0])
        self.publish(1, *run("right,truncating", "--known", known, "--strict-known"))
        self.assertEqual([each.get("type") for each in self.junit.iter("failure")], ["stale"])

    def test_replay(self):
        line = "floor type=f32 shape=2 in=-0.5,1"
        self.publish(1, "replay", "--runner", FLAWED, "--kernel", "truncating", line)
        self.assertEqual(marked_cells(self.page.find("path", "wrong")[0][0]), {(0, 0)})

    def test_a_run_that_checked_nothing_is_an_error(self):
        self.publish(2, *run("hostile*", "--where", "rank=2", cases=2))
        self.assertIn("nothing was checked", self.junit.find(".//error").get("message"))

    def test_verify_with_a_hostile_path(self):
        vectors = self.folder / "vectors"
        self.expect(0, "golden", "--out", vectors, "floor type=f32 shape=2 in=-0.5,1")
        self.publish(0, "verify", vectors, "--reference-only")
        hostile = self.folder / "<img src=x onerror=alert(1)>\n\x1b"
        shutil.copytree(next(vectors.rglob("case.txt")).parent, hostile)
        self.publish(1, "verify", hostile, "--runner", FLAWED, "--kernel", "truncating")
        self.assertIn("<img src=x onerror=alert(1)>\\n\\x1b", self.page.texts("dd")[0])
        (hostile / "output0.npy").write_text("damaged")
        self.publish(2, "verify", hostile, "--reference-only")

    def test_a_caught_fault_is_a_pass(self):
        self.publish(0, "selftest", "--kernel", "floor_f32.tail_dropped.*", "--cases", 100)
        self.assertTrue(self.page.find("article", "planted"))

    def test_merge_with_a_shard_missing(self):
        shard = self.folder / "shard.json"
        self.expect(1, *run("truncating", "--shard", "1/2", "--json", shard))
        self.publish(2, "merge", shard, self.folder / "<i>\x1b.json")
        self.assertEqual(self.page.texts("p", "incomplete")[0], "missing shard 2 of 2")

    def test_standard_output_holds_the_report_alone(self):
        ElementTree.fromstring(self.expect(0, *run("chatty", "--junit", "-")).stdout)
        self.assertTrue(self.expect(0, *run("chatty", "--html", "-")).stdout.endswith("</html>\n"))
        self.refuses("only one report", *run("right", "--junit", "-", "--html", "-"))


if __name__ == "__main__":
    unittest.main()
