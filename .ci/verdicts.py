"""Runs the driver, and compares each verdict with the one that is due."""

import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Report = dict[str, Any]


@dataclass
class Check:
    name: str
    arguments: list[str]
    status: int
    # Says what is wrong with the report, or nothing.
    objection: Callable[[Report], str] = field(default=lambda report: "")
    seeds: tuple[int, ...] = ()


def finds(kind: str) -> Callable[[Report], str]:
    def objection(report: Report) -> str:
        kinds = sorted({finding["kind"] for finding in report["findings"]})
        return "" if kind in kinds else f"found {kinds}; expected {kind}"
    return objection


def fault_of(driver: str, check: Check) -> str:
    for seed in [["--seed", str(seed)] for seed in check.seeds] or [[]]:
        result = subprocess.run([driver, *check.arguments, *seed, "--json", "-"],
                                capture_output=True, text=True, errors="replace", check=False)
        if result.returncode != check.status:
            fault = f"exit status {result.returncode}; expected {check.status}"
        else:
            fault = check.objection(json.loads(result.stdout or "{}"))
        if fault:
            return "\n       ".join([" ".join([*seed, fault]), *result.stderr.splitlines()[-8:]])
    return ""


def run_checks(driver: str, checks: list[Check]) -> int:
    """Prints a line for each and the totals, and returns an exit status."""
    failed = 0
    for check in checks:
        fault = fault_of(driver, check)
        failed += bool(fault)
        print(f"WRONG  {check.name}: {fault}" if fault else f"ok     {check.name}", flush=True)
    print(f"{len(checks) - failed} passed, {failed} failed")
    return 1 if failed else 0
