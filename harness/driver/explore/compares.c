#include "compares.h"

// It reads straight through the code before a decision, so what it finds is only a good guess.
enum { LOOK_BACK = 64, ZERO_REGISTER = 31 };

typedef struct value {
    bool is_constant;
    int64_t number; // or else what has been taken from an unknown number
} value;

typedef struct scan {
    value registers[32];
    tw_decision *decision;
    size_t tested; // how many of its constants have met their condition code
} scan;

static uint32_t bits(uint32_t word, unsigned low, unsigned count) {
    return word >> low & ((1U << count) - 1);
}

static size_t branch_target(size_t at, uint32_t word, unsigned count) {
    const uint32_t field = bits(word, 5, count);
    return at + field - (field >> (count - 1) << count);
}

static bool is_b_cond(uint32_t word) {
    return (word & 0xff000010) == 0x54000000;
}

static bool is_cbz(uint32_t word) {
    return (word & 0x7e000000) == 0x34000000;
}

static bool is_tbz(uint32_t word) {
    return (word & 0x7e000000) == 0x36000000;
}

// b, bl, br, blr and ret.
static bool is_jump(uint32_t word) {
    return (word & 0x7c000000) == 0x14000000 || (word & 0xfe000000) == 0xd6000000;
}

// csel, cset and their kin, and fcsel.
static bool is_select(uint32_t word) {
    return (word & 0x3fe00800) == 0x1a800000 || (word & 0xff200c00) == 0x1e200c00;
}

static void add_constant(scan *self, int64_t number) {
    tw_decision *decision = self->decision;
    if (number >= 0 && number <= TW_LARGEST_CONSTANT && decision->count < TW_MOST_CONSTANTS) {
        decision->constants[decision->count++] = (tw_comparand){.value = (uint32_t)number};
    }
}

// `low <= x && x <= high` becomes `x - low <= high - low`, and this finds `high`.
static void compare(scan *self, value a, value b) {
    if (a.is_constant != b.is_constant) {
        add_constant(self, a.number + b.number);
    }
}

static void test_condition(scan *self, uint32_t condition) {
    for (; self->tested < self->decision->count; self->tested++) {
        self->decision->constants[self->tested].exact = condition <= 1; // eq or ne
    }
}

// add, sub and cmp.
static value with_immediate(scan *self, uint32_t word, value first) {
    const int64_t immediate = (int64_t)bits(word, 10, 12) << 12 * bits(word, 22, 1);
    const int64_t taken = bits(word, 30, 1) != 0 ? immediate : -immediate;
    if (bits(word, 29, 1) != 0) {
        compare(self, first, (value){true, taken});
    }
    return (value){first.is_constant, first.number + (first.is_constant ? -taken : taken)};
}

static void step(scan *self, uint32_t word) {
    self->registers[ZERO_REGISTER] = (value){0};
    value *result = &self->registers[bits(word, 0, 5)];
    const value first = self->registers[bits(word, 5, 5)];
    const value second = self->registers[bits(word, 16, 5)];
    const uint32_t half = bits(word, 21, 2);
    if (is_b_cond(word) || is_cbz(word) || is_tbz(word) || is_jump(word)) {
        self->decision->count = self->tested = 0;
    } else if ((word & 0x5f800000) == 0x52800000 && half <= 1) { // movz, movk
        const int64_t kept = bits(word, 29, 1) != 0 ? result->number & 0xffff : 0;
        *result = (value){true, kept | (int64_t)bits(word, 5, 16) << 16 * half};
    } else if ((word & 0x1f800000) == 0x11000000) {
        *result = with_immediate(self, word, first);
    } else if ((word & 0x7f000000) == 0x6b000000) { // cmp of registers
        compare(self, first, second);
        *result = (value){0};
    } else if ((word & 0x7fe00410) == 0x7a400000) { // ccmp
        test_condition(self, bits(word, 12, 4));
        compare(self, first, bits(word, 11, 1) != 0 ? (value){true, bits(word, 16, 5)} : second);
    } else if (is_select(word)) {
        test_condition(self, bits(word, 12, 4));
        *result = (value){0};
    } else if ((word & 0x1c000000) == 0x10000000 || (word & 0x0e000000) == 0x0a000000 ||
               (word & 0x0e400000) == 0x08400000) { // other integer arithmetic, and loads
        *result = (value){0};
        if ((word & 0x3a000000) == 0x28000000) { // of a pair
            self->registers[bits(word, 10, 5)] = (value){0};
        }
    }
}

bool tw_read_decision(const uint32_t *words, size_t begin, size_t at, tw_decision *decision) {
    const uint32_t last = words[at];
    *decision = (tw_decision){.branches = is_b_cond(last) || is_cbz(last) || is_tbz(last),
                              .target = branch_target(at, last, is_tbz(last) ? 14 : 19)};
    if (!decision->branches && !is_select(last)) {
        return false;
    }
    scan self = {.decision = decision};
    for (size_t word = at - begin > LOOK_BACK ? at - LOOK_BACK : begin; word < at; word++) {
        step(&self, words[word]);
    }
    test_condition(&self, is_b_cond(last)   ? bits(last, 0, 4)
                          : is_select(last) ? bits(last, 12, 4)
                                            : 0);
    bool is_size = false; // draws meet 0 and 1 often enough
    for (size_t i = 0; i < decision->count; i++) {
        is_size |= decision->constants[i].value > 1;
    }
    decision->count = is_size ? decision->count : 0;
    return is_size || decision->branches;
}
