/* Links a runner for Cortex-M. The memory map is in twincheck-board.ld: one in the current folder,
   or in an earlier -L folder, replaces the one for QEMU that lies beside this file. */
INCLUDE twincheck-board.ld

ENTRY(tw_reset)
EXTERN(tw_vectors)

SECTIONS {
    .text : {
        KEEP(*(.tw_vectors))
        . = ALIGN(1024); /* so that a guard at address 0 covers no code */
        *(.text .text.* .rodata .rodata.* .ARM.extab*)
        . = ALIGN(4);
        tw_constructors_start = .;
        KEEP(*(.preinit_array SORT(.init_array.*)))
        KEEP(*(.init_array))
        tw_constructors_end = .;
    } >FLASH
    .ARM.exidx : {
        __exidx_start = .;
        *(.ARM.exidx*)
        __exidx_end = .;
    } >FLASH

    /* The stack comes first, so that its guard takes no RAM. Exception handlers have their own. */
    .stack (NOLOAD) : {
        tw_stack_start = .;
        . = ALIGN(. + tw_stack_size, 32);
        tw_stack_end = .;
        . += 1024;
        tw_handler_stack_end = .;
    } >RAM
    .bss (NOLOAD) : {
        tw_bss_start = .;
        *(.bss .bss.* COMMON)
        tw_bss_end = .;
    } >RAM
    .data : ALIGN(16) {
        tw_data_start = .;
        INPUT_SECTION_FLAGS(SHF_ALLOC & SHF_WRITE) *(*) /* also sections with names of their own */
        tw_data_end = .;
    } >RAM AT >FLASH
    tw_data_in_flash = LOADADDR(.data);
    .heap (NOLOAD) : ALIGN(8) {
        tw_heap_start = .;
    } >RAM AT >RAM
}

/* Guarded memory: the largest power of two in half of RAM, aligned to half of itself. */
tw_cells_size = 1 << (LOG2CEIL(LENGTH(RAM) + 1) - 2);
tw_cells_end = (ORIGIN(RAM) + LENGTH(RAM)) & ~(tw_cells_size / 2 - 1);
tw_cells_start = tw_cells_end - tw_cells_size;
tw_heap_end = tw_cells_start;
ASSERT(tw_cells_size >= 32K && tw_heap_start + 16K <= tw_heap_end,
       "twincheck-board.ld: RAM is too small for the stack, the static data and a case")

/* Below the stack, as wide as a frame may leap: an aligned power of two that covers no code. */
tw_flash_end = tw_data_in_flash + SIZEOF(.data);
tw_below_ram = ORIGIN(RAM) - (tw_flash_end <= ORIGIN(RAM) ? tw_flash_end : 0);
tw_stack_guard_size = MIN(MIN(ORIGIN(RAM) & -ORIGIN(RAM), 16M), 1 << (LOG2CEIL(tw_below_ram + 1) - 1));
ASSERT(tw_stack_guard_size >= 1K,
       "twincheck-board.ld: RAM must start at a multiple of 1K, and 1K or more above the code and 0")

ASSERT(tw_stack_size >= 8K, "twincheck-board.ld: the runner needs a tw_stack_size of 8K or more")

PROVIDE(__dso_handle = 0);
