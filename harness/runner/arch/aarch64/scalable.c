// What the runner asks about SVE and SME, apart from the state round a call.
#include "modes.h"
#include "runner/arch.h"
#include "runner/lengths.h"

#include <signal.h>

size_t tw_vector_bytes(tw_vector_mode mode) {
    if (mode == TW_SVE) {
        return (tw_runner_features() & TW_CPU_SVE) != 0 ? tw_sve_bytes() : 0;
    }
    return (tw_runner_features() & TW_CPU_SME) != 0 ? tw_streaming_bytes() : 0;
}

// QEMU 7.2 fails this.
bool tw_outer_products_are_right(void) {
    static const int8_t left[] = {1, -2, 3, 5, -7, 11, 13, 17, -128, 19, 23, -29, 31, 37, 127, -41};
    static const int8_t right[] = {2, 3, -5, 8, 13, -21, 34, 55, 89, -128, -1, 4, 127, 9, -16, 25};
    _Alignas(16) int32_t rows[4][TW_LONGEST_VECTOR / sizeof(int32_t)];
    tw_sample_smopa(left, right, rows);
    bool all = true;
    for (size_t row = 0; row < 4; row++) {
        for (size_t column = 0; column < 4; column++) {
            int32_t sum = 0;
            for (size_t k = 0; k < 4; k++) {
                sum += left[4 * row + k] * right[4 * column + k];
            }
            all = all && rows[row][column] == sum;
        }
    }
    return all;
}

// One of the records that Linux appends to a signal's context.
typedef struct context_record {
    uint32_t magic, size;
    union {
        struct {
            uint16_t bytes, flags;
        } sve;
        struct context_record *more; // where records lie that did not fit
    };
} context_record;

enum { SVE_RECORD = 0x53564501, MORE_RECORDS = 0x45585401, IGNORED_RECORD = 0x45535201 };

// The record of SVE, or else the empty one at the end.
static context_record *find_sve_record(void *context) {
    context_record *record = (void *)((ucontext_t *)context)->uc_mcontext.__reserved;
    while (record->magic != 0 && record->magic != SVE_RECORD) {
        record =
            record->magic == MORE_RECORDS ? record->more : (void *)((char *)record + record->size);
    }
    return record;
}

static bool is_of_streaming_mode(const context_record *record) {
    return record->magic == SVE_RECORD && (record->sve.flags & 1) != 0;
}

// On a core with SME alone, QEMU 11.1 writes a record of SVE outside streaming mode too, and then
// kills the program for handing it back. NEON's record holds the same registers.
void tw_mend_signal_context(void *context) {
    if ((tw_runner_features() & (TW_CPU_SME | TW_CPU_SVE)) == TW_CPU_SME) {
        context_record *record = find_sve_record(context);
        if (record->magic == SVE_RECORD && !is_of_streaming_mode(record)) {
            record->magic = IGNORED_RECORD;
        }
    }
}

bool tw_recover_from_signal(void *context) {
    if ((tw_runner_features() & TW_CPU_SME) == 0) {
        return false;
    }
    tw_stop_sme(); // not every system clears TPIDR2, and longjmp would then try to save ZA
    return is_of_streaming_mode(find_sve_record(context));
}

const char *tw_describe_illegal(const void *instruction, bool was_streaming) {
    const uint32_t features = tw_runner_features();
    const uint32_t word = (features & TW_CPU_SME) != 0 ? *(const uint32_t *)instruction : 0;
    const uint32_t group = word >> 25 & 0xf; // the architecture's first level of decoding
    const bool is_sve = group == 2;
    const bool is_neon = (group & 7) == 7 || (group & 7) == 6;
    if (was_streaming && (features & TW_CPU_SME_FA64) == 0 && (is_neon || is_sve)) {
        return is_neon ? "a NEON instruction in streaming mode, on a CPU without FA64"
                       : "an SVE instruction that streaming mode lacks, on a CPU without FA64";
    }
    if (!was_streaming && is_sve && (features & TW_CPU_SVE) == 0) {
        return "an SVE instruction outside streaming mode, on a CPU with SME alone";
    }
    return group == 0 && word >> 31 != 0
               ? "an SME instruction with streaming mode or ZA off, or one that this CPU lacks"
               : "an instruction that this CPU lacks";
}
