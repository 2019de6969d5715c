"""Usage: independence.py ROOT BUILD FOLDER:OTHER[,OTHER...]...

Fails if code in a FOLDER includes a file of one of its OTHERs, even indirectly, or uses a symbol
that one defines. Where OTHER holds FOLDER, it stands for the rest of what it holds. The evidence
is what the compiler recorded in BUILD. Tests may use anything.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass
class Unit:
    """One compiled source file."""

    source: Path
    includes: set[Path]
    defines: set[str]
    uses: set[str]


def output_of(build: Path, *command: str) -> list[str]:
    result = subprocess.run(command, cwd=build, check=True, stdout=subprocess.PIPE, text=True)
    return result.stdout.splitlines()


@cache
def read_unit(build: Path, source: Path, target: str) -> Unit:
    dependencies = output_of(build, "ninja", "-t", "deps", target)
    includes = {(build / line.strip()).resolve() for line in dependencies if line.startswith(" ")}
    if source not in includes:
        sys.exit(f"{target} has no record of its includes; build it first")
    symbols = [line.split() for line in output_of(build, "nm", "-gP", target)]
    uses = {name for name, kind, *_ in symbols if kind in "Uvw"}
    return Unit(source, includes, {name for name, *_ in symbols} - uses, uses)


def read_units(build: Path, folder: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = (build / entry["file"]).resolve()
        if source.is_relative_to(folder) and "tests" not in source.relative_to(folder).parts:
            units.append(read_unit(build, source, entry["output"]))
    if not units:
        sys.exit(f"{build} compiles nothing in {folder}")
    return units


def dependences(build: Path, folder: Path, other: Path) -> Iterator[str]:
    def is_foreign(path: Path) -> bool:
        return path.is_relative_to(other) and not path.is_relative_to(folder)

    foreign_symbols = {name for unit in read_units(build, other) if is_foreign(unit.source)
                       for name in unit.defines}
    for unit in read_units(build, folder):
        for path in sorted(filter(is_foreign, unit.includes)):
            yield f"{unit.source} includes {path}"
        for name in sorted(unit.uses & foreign_symbols):
            yield f"{unit.source} links {name} from {other}"


def main(root: str, build: str, *rules: str) -> int:
    found: list[str] = []
    for rule in rules:
        folder, others = rule.split(":")
        for other in others.split(","):
            found += dependences(Path(build), Path(root, folder).resolve(),
                                 Path(root, other).resolve())
    # A source that two targets compile is reported once.
    for line in dict.fromkeys(found):
        print(line)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 3 else __doc__)
