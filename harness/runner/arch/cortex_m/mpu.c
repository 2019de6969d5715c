// Protects cells with the MPU. Outside its regions the default memory map applies, so a board's
// memories and peripherals keep their attributes.
#include "runner/os/bare_metal/processor.h"
#include "system_control.h"

enum { MOST_REGIONS = 16 };

// The two registers of a region. All zeros is off.
typedef struct region {
    uint32_t base, rest;
} region;

static size_t region_count(void) {
    const size_t count = MPU_TYPE >> 8 & 0xff;
    return count < MOST_REGIONS ? count : MOST_REGIONS;
}

static uintptr_t cell_address(size_t cell) {
    return (uintptr_t)tw_cells_start + cell * tw_cell_size();
}

static bool has_cell(tw_cells cells, size_t cell) {
    return cell < TW_CELL_COUNT && (cells >> cell & 1) != 0;
}

// ARMv7-M: a region is an aligned power of two, of which each eighth can be left out. Where regions
// overlap, the later one counts.

enum { V7_REGIONS = 8, V7_CLOSED = 0, V7_READ_ONLY = 6 };

static region v7_region(uintptr_t start, size_t size, uint32_t eighths, uint32_t access) {
    enum { NEVER_EXECUTE = 1 << 28, WRITE_BACK = 0x0b << 16, ENABLE = 1 };
    const uint32_t size_field = (uint32_t)__builtin_ctz(size) - 1;
    return (region){start, NEVER_EXECUTE | access << 24 | WRITE_BACK | (~eighths & 0xff) << 8 |
                               size_field << 1 | ENABLE};
}

// Four regions close cells one by one. Two beneath them make pairs of cells read-only, which is
// exact, since a pair never holds parts of two arenas. That leaves two for null and the stack.
static void lay_out_v7(region *next, tw_cells open, tw_cells read_only) {
    for (size_t first = 0; first < TW_CELL_COUNT; first += 16) {
        uint32_t pairs = 0;
        for (size_t i = 0; i < 16; i++) {
            pairs |= (uint32_t)has_cell(read_only, first + i) << i / 2;
        }
        *next++ = v7_region(cell_address(first), 16 * tw_cell_size(), pairs, V7_READ_ONLY);
    }
    for (size_t first = 0; first < TW_CELL_COUNT; first += 8) {
        *next++ = v7_region(cell_address(first), 8 * tw_cell_size(), ~open >> first, V7_CLOSED);
    }
    *next++ = v7_region(0, TW_NULL_GUARD, 0xff, V7_CLOSED);
    const size_t guard = (uintptr_t)tw_stack_guard_size;
    *next = v7_region((uintptr_t)tw_stack_start - guard, guard, 0xff, V7_CLOSED);
}

// ARMv8-M: a region is any range. None can refuse to be read, but any access faults where two
// overlap. The stack has a limit register.

static region v8_region(uintptr_t start, uintptr_t end, bool read_only) {
    enum { READ_ONLY = 1 << 2, NEVER_EXECUTE = 1, ENABLE = 1 };
    return (region){start | (read_only ? READ_ONLY : 0) | NEVER_EXECUTE, (end - 32) | ENABLE};
}

// Each run's region takes in the closed cells on both sides, and one more ends the chain.
static void lay_out_v8(region *next, const region *end, tw_cells open, tw_cells read_only) {
    size_t gap = 0; // where the closed cells before a run start
    for (size_t cell = 0; cell < TW_CELL_COUNT; cell++) {
        if (has_cell(open, cell) && !has_cell(open, cell + 1)) {
            size_t next_run = cell + 1;
            while (next_run < TW_CELL_COUNT && !has_cell(open, next_run)) {
                next_run++;
            }
            *next++ =
                v8_region(cell_address(gap), cell_address(next_run), has_cell(read_only, cell));
            gap = cell + 1;
        }
    }
    *next++ = v8_region(cell_address(gap), cell_address(TW_CELL_COUNT), true);
    if (end - next >= 2) {
        region *const last = next + (end - next - 1); // where they need not move
        last[-1] = last[0] = v8_region(0, TW_NULL_GUARD, true);
    }
}

size_t tw_most_open_runs(void) {
    if (region_count() < V7_REGIONS) {
        return 0;
    }
    return __ARM_ARCH >= 8 ? region_count() - 1 : TW_CELL_COUNT;
}

void tw_protect(tw_cells open, tw_cells read_only) {
    enum { ON_WITH_DEFAULT_MAP = 5, WRITE_BACK = 0xff };
    static region present[MOST_REGIONS]; // each write costs QEMU its whole TLB
    region wanted[MOST_REGIONS] = {0};
    const size_t count = region_count();
    if (__ARM_ARCH >= 8) {
        MPU_MAIR0 = WRITE_BACK;
        lay_out_v8(wanted, wanted + count, open, read_only);
    } else {
        lay_out_v7(wanted, open, read_only);
    }
    for (size_t i = 0; i < count; i++) {
        if (wanted[i].base != present[i].base || wanted[i].rest != present[i].rest) {
            present[i] = wanted[i];
            MPU_RNR = i;
            MPU_RBAR = wanted[i].base;
            MPU_RASR_OR_RLAR = wanted[i].rest;
        }
    }
    MPU_CTRL = ON_WITH_DEFAULT_MAP;
    tw_synchronize();
}

void tw_unprotect(void) {
    MPU_CTRL = 0;
    tw_synchronize();
}
