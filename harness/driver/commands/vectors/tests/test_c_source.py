"""Usage: test_c_source.py COMPILER...

Compiles `golden --format c` as C99 for AArch64, with no C library, and runs it.
"""

import platform
import subprocess
import sys
import unittest

from vector_support import VECTORS, VectorTest

EMULATOR = [] if platform.machine() == "aarch64" else ["qemu-aarch64-static"]

# Ends with status 0, or with the line of the first claim that is false.
PROGRAM = """
#include "set/all_vectors.h"
#define CLAIM(condition) if (!(condition)) { return __LINE__; }
static int test(void) {
    const struct tw_golden_vector *const *vector;
    size_t i;
    for (vector = tw_golden_vectors; *vector; vector++) {
        for (i = 0; i < (*vector)->output_count; i++) {
            const struct tw_golden_tensor *output = &(*vector)->outputs[i];
            CLAIM(tw_golden_check(output, output->data, NULL) == 0)
            CLAIM(tw_golden_check(output, output->lowest, NULL) == 0)
            CLAIM(tw_golden_check(output, output->highest, NULL) == 0)
        }
    }
%s
    return 0;
}
void _start(void) {
    __asm__ volatile("mov x0, %%0; mov x8, 93; svc 0" : : "r"((long)test()) : "x0", "x8");
}
"""


class Source(VectorTest):
    def run_claims(self, *claims: str) -> None:
        source = PROGRAM % "\n".join(f"CLAIM({claim})" for claim in claims)
        (self.folder / "main.c").write_text(source)
        subprocess.run([*sys.argv[1:], "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror",
                        "-O1", "-ffreestanding", "-nostdlib", "-static", "main.c", "-o", "main"],
                       cwd=self.folder, check=True)
        status = subprocess.run([*EMULATOR, self.folder / "main"]).returncode
        self.assertEqual(status, 0, source.split("\n")[status - 1])

    def test_the_covering_set(self) -> None:
        self.output(0, "golden", "--format", "c", "--out", self.out,
                       VECTORS / "golden-cases.txt")
        count = len(list((VECTORS / "golden").glob("*/case.txt")))
        self.run_claims(f"vector - tw_golden_vectors == {count}")

    def test_checks_refuse_what_is_wrong(self) -> None:
        names = [path.stem for path in self.golden(
            "convert type=f32 shape=3 out_type=qs8 out_q=1,0 in=-1.25,2.5,nan",
            "copy type=s32 shape=0",
            "fill type=s32 shape=1 value=-2147483648",
            "floor type=f16 shape=3 in=-0,nan,-6e-8 subnormals=flush",
            "pool2d type=f32 shape=1x1x2x1 mode=max layout=nchw window=2x1 indices=yes in=1,2",
            flags=("--format", "c")) if path.suffix == ".c"]
        convert, _, fill, floor, pool = names
        self.run_claims(
            f"{convert}_check((int8_t[]){{-1, 3, 99}}) == 0",
            f"{convert}_check((int8_t[]){{-2, 4, 0}}) == 2",
            f"tw_golden_check(&{convert}.outputs[0], (int8_t[]){{-1, 1, 0}}, &i) == 1 && i == 1",
            f"{fill}_check((int32_t[]){{INT32_MIN}}) == 0 && {fill}_check((int32_t[]){{0}}) == 1",
            f"{floor}_check((uint16_t[]){{0x8000, 0xfe01, 0xbc00}}) == 0",
            f"{floor}_check((uint16_t[]){{0x8000, 0x7e00, 0x8000}}) == 0",
            f"{floor}_check((uint16_t[]){{0, 0x7c00, 0xb800}}) == 3",
            f"{pool}_check((float[]){{2}}, (int32_t[]){{1}}) == 0",
            f"{pool}_check((float[]){{2}}, (int32_t[]){{0}}) == 1",
            f"{pool}_params.layout == TW_GOLDEN_POOL2D_LAYOUT_NCHW && {pool}_params.window[0] == 2",
            f"{pool}_params.clamp[0] < -3e38f")

    def test_a_users_name_stays_text(self) -> None:
        name = '3 ../é */ #error /* "??/\n\\'
        _, source = self.golden("floor type=f32 shape=1", flags=("--format", "c", "--name", name))
        self.assertRegex(source.name, r"^v3_error_floor_f32_[0-9a-f]{12}\.c$")
        self.run_claims(f"{source.stem}.input_count == 1")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
