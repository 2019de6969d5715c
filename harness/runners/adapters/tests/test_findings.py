"""One adapter against its known failures and docs/findings.md. Usage: test_findings.py NAME"""

import re
import sys
import unittest

from support import SOURCE, DriverTest

NAME = sys.argv[1]
ADAPTERS = SOURCE / "harness/runners/adapters"
KNOWN = ADAPTERS / NAME / "known.txt"


def documented():
    """The case line of each finding in the library's table."""
    page = (SOURCE / "docs" / "findings.md").read_text()
    return dict(re.findall(rf"^\| `({NAME}-[\w-]+)` \|.*\| `([^`]+)` \|$", page, re.MULTILINE))


def keys(finding):
    """The words of a finding's smallest case."""
    return dict(word.split("=", 1) for word in finding["case"].split()[1:])


class Findings(DriverTest):
    def test_known_failures_excuse_a_run(self):
        report = self.report(0, "run", "--runner", NAME, "--known", KNOWN, "--cases", 150)
        self.assertGreater(report["passed"], 1000)

    def test_each_finding_is_known_documented_and_confirmed(self):
        known = set(re.findall(rf"-- ({NAME}-[\w-]+):", KNOWN.read_text()))
        programs = "".join(path.read_text() for path in (ADAPTERS / "confirm").iterdir())
        self.assertEqual(known, set(documented()))
        self.assertLessEqual(known, set(re.findall(rf'"({NAME}-[\w-]+)"', programs)))

    def test_documented_cases_fail_and_are_known(self):
        cases = documented().values()
        replay = ["replay", "--runner", NAME, "--no-shrink", "-"]
        lines = "\n".join(cases)
        self.assertEqual(self.report(1, *replay, input=lines)["failed"], len(cases))
        self.expect(0, *replay, "--known", KNOWN, input=lines)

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
