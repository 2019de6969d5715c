"""`twincheck golden`: what it writes, read by NumPy, and what it leaves alone."""

import resource
import signal
import subprocess
import time
import unittest
from pathlib import Path

import numpy as np

from support import DRIVER
from vector_support import VECTORS, VectorTest, files_under

FLOOR = "floor type=f32 shape=3 in=1.5,-0,nan"
COPY = "copy type=qs8 shape=2x2 in_q=1,0"
MARKER = "twincheck-unfinished.txt"


def load(folder: Path, *stems: str) -> list[list[object]]:
    return [np.load(folder / f"{stem}.npy").ravel().tolist() for stem in stems]


class Contents(VectorTest):
    def check_sums(self) -> None:
        subprocess.run(["sha256sum", "--check", "--strict", "--quiet", "SHA256SUMS"],
                       cwd=self.out, check=True)

    def test_the_committed_set_regenerates_byte_for_byte(self) -> None:
        self.output(0, "golden", "--out", self.out, VECTORS / "golden-cases.txt")
        made, committed = files_under(self.out), files_under(VECTORS / "golden")
        changed = [name for name in made | committed if made.get(name) != committed.get(name)]
        self.assertEqual(changed, [], "if this is meant, run vectors/regenerate")
        self.assertLess(sum(map(len, made.values())), 2_000_000)
        self.check_sums()

    def test_numpy_finds_each_output_within_its_limits(self) -> None:
        paths = list((VECTORS / "golden").rglob("*.npy"))
        self.assertGreater(len(paths), 100)
        for path in paths:
            array = np.load(path)
            if path.name.startswith("output"):
                lowest, highest = (np.load(path.with_name(path.name.replace("output", limit)))
                                   for limit in ("lowest", "highest"))
                self.assertEqual((lowest.dtype, lowest.shape), (array.dtype, array.shape))
                if array.dtype == np.uint16:  # bf16
                    array, lowest, highest = ((bits.astype(np.uint32) << 16).view(np.float32)
                                              for bits in (array, lowest, highest))
                self.assertTrue(np.all(np.isnan(array) | (lowest <= array) & (array <= highest)))

    def test_limits_open_beside_a_tie_and_for_nan(self) -> None:
        [folder] = self.golden("convert type=f32 shape=3 out_type=qu8 out_q=1,10 in=1.25,2.5,nan")
        self.assertEqual(load(folder, "output0", "lowest0", "highest0"),
                         [[11, 12, 10], [11, 12, 0], [11, 13, 255]])
        self.assertRegex((folder / "case.txt").read_text(), r"^# twincheck \S+, vector format 1\n")

    def test_flushing_gives_a_second_range(self) -> None:
        [folder] = self.golden("floor type=f32 shape=2 in=-1e-40,2.5 subnormals=flush")
        self.assertEqual(load(folder, "lowest0", "flushed_lowest0"), [[-1, 2], [0, 2]])

    def test_an_empty_tensor(self) -> None:
        [folder] = self.golden("copy type=f16 shape=2x0x3")
        self.assertEqual(np.load(folder / "output0.npy").shape, (2, 0, 3))

    def test_cover_reaches_every_option(self) -> None:
        self.output(0, "golden", "--out", self.out, "--cover", "--op", "pool2d")
        lines = [path.read_text() for path in self.out.glob("*/case.txt")]
        self.assertLess(len(lines), 20)
        for word in ("type=f32 type=f16 type=qu8 type=qs8 type=qs16 mode=max mode=avg mode=l2 "
                     "layout=nhwc layout=nchw window=global stride= dilation= pad= count=include "
                     "round=ceil_inside init=lowest nan=ignore empty=zero indices=yes clamp= "
                     "out_q=").split():
            self.assertIn(f" {word}", "".join(lines))

    def test_selectors(self) -> None:
        self.output(0, "golden", "--out", self.out, "--op", "floor,copy", "--cases", "3",
                       "--where", "type=f16")
        self.assertEqual(len(list(self.out.glob("*_f16_*/case.txt"))), 6)

    def test_force_adds_and_replaces_but_keeps_other_files(self) -> None:
        [folder] = self.golden(FLOOR, FLOOR)
        (folder / "output0.npy").write_text("mine")
        (folder / "log.txt").write_text("mine")
        before = files_under(self.out)
        for line in FLOOR, COPY:
            self.assertIn("--force", self.output(2, "golden", "--out", self.out, line))
        self.assertEqual(files_under(self.out), before)
        self.golden(COPY, flags=("--force",))
        self.assertEqual((folder / "output0.npy").read_text(), "mine")
        self.golden(FLOOR, flags=("--force",))
        self.assertEqual((folder / "log.txt").read_text(), "mine")
        self.assertEqual((self.out / "SHA256SUMS").read_text().count("case.txt"), 2)
        self.check_sums()

    def test_a_vector_without_a_list_is_not_overwritten(self) -> None:
        self.golden(FLOOR)
        (self.out / "SHA256SUMS").unlink()
        self.assertIn("--force", self.output(2, "golden", "--out", self.out, FLOOR))
        self.verify(1, 0)

    def test_a_bad_line_in_a_file_writes_nothing(self) -> None:
        (self.folder / "cases.txt").write_text(f"{FLOOR}\nfloor type=f32 shap=3\n")
        text = self.output(2, "golden", "--out", self.out, self.folder / "cases.txt")
        self.assertIn("cases.txt:2", text)
        self.assertFalse(self.out.exists())

    def test_a_failed_write_leaves_only_whole_vectors(self) -> None:
        text = self.output(
            2, "golden", "--out", self.out, "-", input=f"{FLOOR}\nfloor type=f32 shape=9000",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)))
        self.assertIn("input0.npy: File too large", text)
        self.assert_unfinished()
        (self.out / MARKER).unlink()
        self.verify(1, 0)

    def assert_unfinished(self) -> None:
        for paths in [self.out], [self.folder], list(self.out.glob("floor_*")):
            text = self.output(2, "verify", "--reference-only", *paths)
            self.assertEqual(text.count("is an unfinished set"), 1, text)

    def cut_short(self, number: int, *flags: str) -> None:
        enough = len(list(self.out.glob("floor_*"))) + 5
        command = [*DRIVER, "golden", "--out", str(self.out), "--op", "floor",
                   "--cases", "1000000", *flags]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and len(list(self.out.glob("floor_*"))) < enough:
                time.sleep(0.002)
            process.send_signal(number)

    def test_a_set_that_was_cut_short_does_not_verify_until_it_is_written_again(self) -> None:
        for number, flags in (signal.SIGKILL, ()), (signal.SIGTERM, ("--force",)):
            self.cut_short(number, *flags)
            self.assert_unfinished()
            self.assertIn("unfinished set", self.output(2, "golden", "--out", self.out, COPY))
            self.assert_unfinished()
            self.assertIn("cut short", self.output(0, "golden", "--out", self.out, COPY, "--force"))
            self.verify(len(list(self.out.glob("*/case.txt"))), 0)
            self.assertEqual(list(self.out.glob(".*")), [])

    def test_a_set_that_0_1_0_left_unfinished(self) -> None:
        self.golden(FLOOR)
        (self.out / "SHA256SUMS").unlink()
        self.verify(1, 0)
        (self.out / ".twincheck-partial").mkdir()
        self.assert_unfinished()


if __name__ == "__main__":
    unittest.main()
