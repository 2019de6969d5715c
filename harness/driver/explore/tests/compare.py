"""Usage: compare.py SEEDS CASES FURTHER TWINCHECK run [ARGS...]

For each seed, runs CASES plain cases and explores for FURTHER more. Then it gives plain draws alone
at least as much CPU time, and prints what each found. It measures, and is not a test.
"""

import json
import resource
import subprocess
import sys


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(label: str, command: list[str]) -> float:
    """Prints a row, and returns the CPU time of the driver and its runners."""
    before = children_seconds()
    result = subprocess.run([*command, "--coverage", "--no-shrink", "--jobs", "1", "--json", "-"],
                            capture_output=True, text=True, check=False)
    seconds = children_seconds() - before
    if result.returncode not in (0, 1):
        sys.exit(result.stderr)
    report = json.loads(result.stdout)
    cases = report["passed"] + report["failed"] + report["skipped"]
    ran = {each["name"]: sum(row["ran"] for row in each["functions"])
           for each in report["coverage"]}
    known = sum(row["excused"] > 0 for row in report.get("known", []))
    failing = sorted({finding["kernel"] for finding in report["findings"]})
    print(f"{label}: {seconds:.1f} s, {cases} cases, instructions {ran}, "
          f"{known} known entries met, failing {failing}", flush=True)
    return seconds


def main() -> None:
    seeds, cases, further, *command = sys.argv[1:]
    drawn, drawing = int(cases), measure("pilot", [*command, "--cases", cases])
    for seed in range(int(seeds)):
        seeded = [*command, "--seed", str(seed)]
        budget = measure(f"{seed} explore", [*seeded, "--cases", cases, "--explore-cases", further])
        while True:
            drawn = round(1.15 * drawn * budget / drawing)
            drawing = measure(f"{seed} plain", [*seeded, "--cases", str(drawn)])
            if drawing >= budget:
                break


if __name__ == "__main__":
    main()
