"""What the tests share about runner.c."""

import sys

from support import BUILD

FLAWED = BUILD / "harness/driver/report/tests/flawed-runner"
TABLES = ("passed", "failed", "skipped", "excused", "grid", "ops", "kernels", "declined", "known")


def run(kernels, *more, cases=60):
    """The arguments of a short run of those kernels."""
    return ("run", "--runner", FLAWED, "--kernel", kernels, "--cases", cases, "--jobs", 1, *more)


def counts(report):
    """What must not depend on how a run is divided."""
    failures = {}
    for finding in report["findings"]:
        key = finding["kernel"], finding["kind"]
        failures[key] = failures.get(key, 0) + finding["count"]
    return {"failures": failures, **{name: report.get(name) for name in TABLES}}


def skip_script(reason):
    """Ends the script with the status that Meson counts as a skip."""
    print(reason)
    sys.exit(77)
