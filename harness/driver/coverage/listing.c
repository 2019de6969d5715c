#include "listing.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static void hand_on(tw_listed *next, uint32_t word, tw_listed_handler *handler, void *context) {
    next->word = word;
    handler(context, next);
    *next = (tw_listed){.address = next->address + TW_INSTRUCTION_SIZE};
}

// With a disassembler, as in Debian's 7.2, a line is "0x004005c0:  d503201f  nop". Without one,
// as in its 10.0, the block's address stands alone, and lines of "OBJD-T: 1f2003d5..." follow.
void tw_read_listing(tw_listed *next, const char *line, tw_listed_handler *handler, void *context) {
    if (tw_skip_prefix(&line, "IN:")) {
        next->begins_block = true;
    } else if (tw_skip_prefix(&line, "0x")) {
        char *colon = NULL;
        const uint64_t address = strtoull(line, &colon, 16);
        if (*colon != ':') {
            return;
        }
        next->address = address;
        char *end = NULL;
        const uint32_t word = (uint32_t)strtoul(colon + 1, &end, 16);
        if (end != colon + 1) {
            hand_on(next, word, handler, context);
        }
    } else if (tw_skip_prefix(&line, "OBJD-T: ")) {
        char digits[2 * TW_INSTRUCTION_SIZE + 1] = "";
        for (; strlen(line) >= sizeof digits - 1; line += sizeof digits - 1) {
            memcpy(digits, line, sizeof digits - 1);
            hand_on(next, __builtin_bswap32((uint32_t)strtoul(digits, NULL, 16)), handler, context);
        }
    }
}
