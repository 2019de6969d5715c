"""Usage: probes.py DRIVER RUNNER

Checks each verdict that ../shared/probes/README.md asks for. RUNNER is built from its probes.c.
"""

import sys
import tempfile
from pathlib import Path

from verdicts import Check, Report, finds, run_checks

RIGHT = "half_sums", "half_sums_512", "flushing"
WRONG = ("half_all_terms", "half_last_term", "softmax_zeros", "one_type_truncates",
         "scratch_after", "scratch_before")
UNCHECKED = "never_drawn", "declines", "only_empty", "unknown_feature"
MASKED = {"masked.hang": "hang rank=1", "masked.abi": "abi"}
# These hang, or have large tensors or many kernels, and so get one seed.
SLOW = "masked.hang", "generated.*", "wrong.half_all_terms", "wrong.half_last_term", \
    "wrong.softmax_zeros", "right.half_sums_512"


def each_got_100(report: Report) -> str:
    cases = [row["checked"] for row in report["kernels"] if row["kernel"].startswith("generated.")]
    enough = sum(count >= 100 for count in cases)
    return "" if enough == 500 else f"{enough} kernels got 100 cases; expected 500"


def main(driver: str, runner: str) -> int:
    def probe(kernels: str, status: int, *options: str) -> Check:
        arguments = ["run", "--runner", runner, "--kernel", kernels, *options]
        return Check(kernels, arguments, status, seeds=(0,) if kernels in SLOW else (0, 1))

    checks = [probe("right.floor", 0)]
    checks += [probe(f"right.{name}", 0) for name in RIGHT]
    checks += [probe(f"wrong.{name}", 1) for name in WRONG]
    checks += [probe(f"right.floor,unchecked.{name}", 2) for name in UNCHECKED]
    checks += [probe("right.floor,rihgt.other", 2)]
    with tempfile.TemporaryDirectory() as folder:
        for kernel, failure in MASKED.items():
            known = Path(folder, kernel)
            known.write_text(f"{kernel} {failure} -- accepted\n")
            checks += [probe(kernel, 1, "--known", str(known))]
            checks[-1].objection = finds("value")
        checks += [probe("generated.*", 0)]
        checks[-1].objection = each_got_100
        return run_checks(driver, checks)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
