"""Usage: independence.py ROOT BUILD FOLDER FOLDER

Fails if code in either folder includes a file of the other, even indirectly, or uses a symbol that
the other defines. A mistake that the reference shared with a kernel would pass every comparison.
The evidence is what the compiler recorded in BUILD. Tests may use both sides.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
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


def dependences(units: list[Unit], other: Path, other_units: list[Unit]) -> Iterator[str]:
    foreign_symbols = {name for unit in other_units for name in unit.defines}
    for unit in units:
        for path in sorted(unit.includes):
            if path.is_relative_to(other):
                yield f"{unit.source} includes {path}"
        for name in sorted(unit.uses & foreign_symbols):
            yield f"{unit.source} links {name} from {other}"


def main(root: str, build: str, first_name: str, second_name: str) -> int:
    first, second = (Path(root, name).resolve() for name in (first_name, second_name))
    first_units, second_units = (read_units(Path(build), folder) for folder in (first, second))
    found = [*dependences(first_units, second, second_units),
             *dependences(second_units, first, first_units)]
    for line in found:
        print(line)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 5 else __doc__)
