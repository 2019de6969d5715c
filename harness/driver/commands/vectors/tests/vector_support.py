"""What the tests of `golden` and `verify` share."""

from pathlib import Path
from typing import Any

from support import RUNNER, SOURCE, DriverTest

VECTORS = SOURCE / "vectors"


def files_under(folder: Path) -> dict[str, bytes]:
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in folder.rglob("*") if path.is_file()}


class VectorTest(DriverTest):
    @property
    def out(self) -> Path:
        return Path(self.folder, "set")

    def output(self, status: int, *arguments: str | Path, **options: Any) -> str:
        """Checks the exit status, and returns all that was printed."""
        result = self.expect(status, *arguments, **options)
        return str(result.stdout + result.stderr)

    def golden(self, *lines: str, flags: tuple[str, ...] = ()) -> list[Path]:
        """Returns the entries of the set, in order of name."""
        self.expect(0, "golden", "--out", self.out, *flags, "-", input="\n".join(lines))
        return sorted(path for path in self.out.iterdir() if path.name != "SHA256SUMS")

    def verify(self, passed: int, failed: int, *arguments: str | Path, status: int = 1) -> str:
        flags = [] if RUNNER.exists() else ["--reference-only"]
        text = self.output(status if failed else 0, "verify", *(arguments or [self.out]), *flags)
        self.assertRegex(text, f"(?m)^{passed} passed, {failed} failed, 0 skipped$")
        return text
