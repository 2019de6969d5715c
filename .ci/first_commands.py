"""Filters a compilation database down to one command per file.

clang-tidy checks a file once per command, and many files are built for both machines.
"""

import json
import sys

if __name__ == "__main__":
    commands = {entry["file"]: entry for entry in reversed(json.load(sys.stdin))}
    json.dump(list(commands.values()), sys.stdout)
