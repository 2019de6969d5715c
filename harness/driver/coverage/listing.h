// Reads what QEMU logs under `-d in_asm`: each block of code, when it is translated.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TW_INSTRUCTION_SIZE = 4 };

typedef struct tw_listed {
    uint64_t address;
    uint32_t word;
    bool begins_block;
    bool in_halves; // for 32-bit Arm, whose instructions vary in length: each word is 16 bits
} tw_listed;

typedef void tw_listed_handler(void *context, const tw_listed *instruction);

// Gives the handler each instruction on a line, and ignores other lines. `next` starts as all
// zeros but for `in_halves`, and carries over from line to line.
void tw_read_listing(tw_listed *next, const char *line, tw_listed_handler *handler, void *context);
