"""One adapter against its known failures and docs/findings.md. Usage: test_findings.py NAME"""

import re
import sys
import unittest

from support import SOURCE, DriverTest, twincheck

NAME = sys.argv[1]
ADAPTERS = SOURCE / "harness/runners/adapters"
KNOWN = ADAPTERS / NAME / "known.txt"
# A newer release's older adapter, and the column of that one's tables which is about it.
OLDER, COLUMN = {"acl-24": ("acl", "In 24.11"),
                 "xnnpack-2024": ("xnnpack", "In 2024")}.get(NAME, (None, None))
# These have too many kernels, at too many vector lengths, for one short run of them all.
SAMPLES = {
    "kleidiai": [["--kernel", "*_neon_*", "--cases", 20],
                 ["--kernel", "*_sme2_*", "--where", "svl=128 vl=none", "--cases", 10]],
    "ggml": [["--kernel", "*_armv8.2_2", "--cases", 20]],
}
OUTGROWS_QEMU = "a newer QEMU" in twincheck("list", "--runner", NAME).stdout


def rows(adapter):
    """The rows of an adapter's tables by name, each as cells by heading."""
    adapters = [path.parent.name for path in ADAPTERS.glob("*/known.txt")]
    page = (SOURCE / "docs" / "findings.md").read_text()
    found = {}
    for table in re.findall(r"^\| Name \|(?:.+\n)+", page, re.MULTILINE):
        headings, _, *lines = (line.strip("| ").split(" | ") for line in table.splitlines())
        for cells in lines:
            name = cells[0].strip("`")
            owners = [each for each in adapters if name.startswith(each + "-")]
            if adapter == max(owners, key=len, default=""):
                found[name] = dict(zip(headings, cells))
    return found


def documented():
    """What the page says of this adapter: for each verdict, a case line by the finding's name."""
    cases = {"failed": {}, "passed": {}, "skipped": {}}
    for name, row in rows(NAME).items():
        cases["failed"][name] = row["Case"].strip("`")
        if "Passes" in row:
            cases["passed"][name] = row["Passes"].strip("`")
    for name, row in rows(OLDER).items():
        verdict = {"No": "passed", "Refused": "skipped"}.get(row[COLUMN], "failed")
        own_case = re.search(r": `(.*)`$", row[COLUMN])
        cases[verdict][name] = own_case[1] if own_case else row["Case"].strip("`")
    return cases


def keys(finding):
    """The words of a finding's smallest case."""
    return dict(word.split("=", 1) for word in finding["case"].split()[1:])


class Findings(DriverTest):
    @unittest.skipIf(OUTGROWS_QEMU, "needs a newer QEMU")
    def test_known_failures_excuse_a_run(self):
        for sample in SAMPLES.get(NAME, [["--cases", 20 if OLDER else 150]]):
            report = self.report(0, "run", "--runner", NAME, "--known", KNOWN, *sample, timeout=600)
            self.assertGreater(report["passed"], 50 if NAME in SAMPLES else 1000)

    def test_each_finding_is_known_documented_and_confirmed(self):
        known = set(re.findall(r"-- ([\w-]+):", KNOWN.read_text()))
        programs = "".join(path.read_text() for path in (ADAPTERS / "confirm").iterdir())
        self.assertEqual(known, set(documented()["failed"]))
        self.assertLessEqual(known, set(re.findall(r'"([\w-]+)"', programs)))

    @unittest.skipIf(OUTGROWS_QEMU, "needs a newer QEMU")
    def test_documented_cases_end_as_said_and_failures_are_known(self):
        replay = ["replay", "--runner", NAME, "--no-shrink", "-"]
        for verdict, status in ("failed", 1), ("passed", 0), ("skipped", 2):
            cases = documented()[verdict].values()
            if cases:
                report = self.report(status, *replay, input="\n".join(cases))
                self.assertEqual(report[verdict], len(cases), verdict)
        self.expect(0, *replay, "--known", KNOWN, input="\n".join(documented()["failed"].values()))

    def default_run(self, ops):
        """An op draws the same cases whichever others run."""
        return self.report(1, "run", "--runner", NAME, "--op", ops, timeout=600)["findings"]

    def assert_finds(self, findings, kernel, kind, holds):
        self.assertTrue(
            any(re.fullmatch(kernel, f["kernel"]) and f["kind"] == kind and holds(f)
                for f in findings),
            f"no such {kind} in {kernel} among: {[f['case'] for f in findings]}",
        )

    @unittest.skipUnless(NAME == "acl", "defects of Arm Compute Library")
    def test_default_run_finds_acl_defects(self):
        found = self.default_run("pool2d,floor")
        self.assert_finds(
            found, r"acl_\w+pool_nchw_q.*", "unwritten",
            lambda f: keys(f)["window"] == "2x2" and keys(f)["stride"].endswith("x3"))
        self.assert_finds(
            found, "acl_avgpool_nhwc_qs8", "rounding",
            lambda f: "out_q" not in keys(f) and "-" in keys(f)["in"])
        self.assert_finds(
            found, "acl_floor_f32", "value",
            lambda f: any(2**31 <= abs(float(x.split("*")[0].split(":")[0])) < float("inf")
                          for x in keys(f)["in"].split(",")))

    @unittest.skipUnless(NAME == "xnnpack", "a defect of XNNPACK")
    def test_default_run_finds_xnnpack_defect(self):
        self.assert_finds(
            self.default_run("pool2d"), r"xnn_maxpool_dilated_\w+", "value",
            lambda f: "pad" in keys(f) and "empty_window" not in f["cause"])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
