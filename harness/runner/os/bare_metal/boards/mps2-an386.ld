/* twincheck-board.ld for QEMU's mps2-an386, a Cortex-M4. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
    RAM (rw) : ORIGIN = 0x21000000, LENGTH = 16M
}
tw_stack_size = 32K;
tw_cpu_hertz = 25000000;
