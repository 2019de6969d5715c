/* twincheck-board.ld for QEMU's mps3-an547, a Cortex-M55. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 512K
    RAM (rw) : ORIGIN = 0x60000000, LENGTH = 16M
}
tw_stack_size = 32K;
tw_cpu_hertz = 32000000;
