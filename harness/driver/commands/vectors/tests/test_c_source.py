"""Usage: test_c_source.py COMPILER...

Compiles `golden --format c` as C99 with no C library, and runs it: with that compiler on AArch64,
and on each 32-bit target whose tools are installed.
"""

import platform
import shutil
import subprocess
import sys
import unittest

from vector_support import VECTORS, VectorTest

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
"""

EXIT_AARCH64 = """
void _start(void) {
    __asm__ volatile("mov x0, %0; mov x8, 93; svc 0" : : "r"((long)test()) : "x0", "x8");
}
"""

EXIT_ARMV7 = """
void _start(void) {
    __asm__ volatile("mov r0, %0; mov r7, #1; svc 0" : : "r"(test()) : "r0", "r7");
}
"""

# A stack, the floating-point unit, and semihosting's exit.
EXIT_CORTEX_M = """
void _start(void) {
    volatile int ending[2] = {0x20026, 0};
    int (*volatile call)(void) = test;
    *(volatile unsigned *)0xe000ed88 = 0xf << 20;
    __asm__ volatile("dsb; isb" : : : "memory");
    ending[1] = call();
    __asm__ volatile("mov r1, %0; mov r0, #0x20; bkpt 0xab" : : "r"(ending) : "r0", "r1", "memory");
}
__asm__(".section .vectors, \\"a\\"; .word 0x20010000, _start; .previous");
"""


class Source(VectorTest):
    compiler = sys.argv[1:]
    emulator = [] if platform.machine() == "aarch64" else ["qemu-aarch64-static"]
    start = EXIT_AARCH64

    def setUp(self) -> None:
        for tool in self.compiler[:1] + self.emulator[:1]:
            if not shutil.which(tool):
                self.skipTest(f"no {tool}")
        super().setUp()

    def run_claims(self, *claims: str) -> None:
        source = PROGRAM % "\n".join(f"CLAIM({claim})" for claim in claims) + self.start
        (self.folder / "main.c").write_text(source)
        subprocess.run([*self.compiler, "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror",
                        "-O1", "-ffreestanding", "-nostdlib", "-static", "main.c", "-o", "main"],
                       cwd=self.folder, check=True)
        status = subprocess.run([*self.emulator, self.folder / "main"], timeout=100).returncode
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


class Armv7(Source):
    compiler = ["arm-linux-gnueabihf-gcc", "-mfpu=neon"]
    emulator = ["qemu-arm-static"]
    start = EXIT_ARMV7


def cortex_m(core: str, board: str, large_memory: int) -> tuple[list[str], list[str]]:
    return (["arm-none-eabi-gcc", f"-mcpu={core}", "-mthumb", "-mfloat-abi=hard",
             f"-Wl,--section-start=.vectors=0,-Ttext={large_memory:#x}"],
            ["qemu-system-arm", "-M", board, "-display", "none", "-monitor", "none", "-serial",
             "none", "-semihosting", "-kernel"])


class CortexM55(Source):
    compiler, emulator = cortex_m("cortex-m55", "mps3-an547", 0x60000000)
    start = EXIT_CORTEX_M


class CortexM4(Source):
    compiler, emulator = cortex_m("cortex-m4", "mps2-an386", 0x21000000)
    start = EXIT_CORTEX_M


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
