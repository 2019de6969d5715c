"""Usage: released.py DRIVER FOLDER USER_RUNNER SVE_RUNNER

Checks today's driver with runners of release 0.1.0: the two in FOLDER, and
the runner.c of harness/tests/released and of harness/tests/scalable as linked with that release.
"""

import sys
import tempfile
from pathlib import Path

from verdicts import Check, Report, finds, run_checks

STORED = Path(__file__).resolve().parents[1] / "harness/tests/released"


def none_skipped(report: Report) -> str:
    return f"skipped {report['skipped']}" if report["skipped"] else ""


def all_reached(report: Report) -> str:
    """A released runner declines a key that it does not know, which must not leave it unchecked."""
    idle = [row["kernel"] for row in report["kernels"] if row["cases"] == 0]
    if idle:
        return f"no case reached {', '.join(idle)}"
    return f"skipped {report['skipped']}" if report["skipped"] * 10 > report["passed"] else ""


def every_length(report: Report) -> str:
    reached = [row["value"] for row in report["kernels"][0].get("lengths", []) if row["checked"]]
    return "" if len(reached) == 5 else f"reached only the lengths {reached}"


def main(driver: str, folder: str, user_runner: str, sve_runner: str) -> int:
    neon = ["--runner", f"{folder}/twincheck-runner"]
    faults = ["--runner", f"{folder}/twincheck-runner-faults"]
    user = ["--runner", user_runner, "--kernel"]
    sve = ["run", "--runner", sve_runner, "--cases", "30", "--kernel"]
    rows = (STORED / "cases.tsv").read_text().splitlines()
    floor = "floor type=f32 shape=8x32"
    with tempfile.NamedTemporaryFile("w") as lines:
        lines.writelines(row.split("\t")[3] + "\n" for row in rows if row[0] != "#")
        lines.flush()
        return run_checks(driver, [
            Check("run", ["run", *neon, "--cases", "300"], 0, all_reached),
            Check("replay", ["replay", *neon, lines.name], 0, none_skipped),
            Check("verify", ["verify", *neon, str(STORED / "set")], 0, none_skipped),
            Check("bench", ["bench", *neon, floor], 0, none_skipped),
            Check("selftest", ["selftest", *faults, "--kernel", "pad_q8,add_f32"], 0, none_skipped),
            Check("a user's run", ["run", *user, "right.*", "--cases", "300"], 0, all_reached),
            Check("a user's replay", ["replay", *user, "right.*", lines.name], 0),
            Check("a user's verify", ["verify", *user, "right.*", str(STORED / "set")], 0),
            Check("a user's bench", ["bench", *user, "right.*", floor], 0, none_skipped),
            Check("a user's fault", ["run", *user, "wrong.*", "--cases", "99"], 1, finds("value")),
            Check("SVE at every length", [*sve, "right"], 0, every_length),
            Check("SVE for one length", [*sve, "only_512"], 0),
            Check("SVE wrong at 128 bits", [*sve, "eight_lanes"], 1, finds("unwritten")),
        ])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 5 else __doc__)
