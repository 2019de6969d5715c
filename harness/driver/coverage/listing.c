#include "listing.h"

#include "base/smaller.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Of so many bytes of code, the first in the lowest bits.
static void hand_on(tw_listed *next, uint32_t code, size_t size, tw_listed_handler *handler,
                    void *context) {
    const size_t unit = next->in_halves ? 2 : TW_INSTRUCTION_SIZE;
    for (size_t at = 0; at + unit <= size; at += unit) {
        next->word = next->in_halves ? code >> 8 * at & 0xffff : code;
        handler(context, next);
        next->address += unit;
        next->begins_block = false;
    }
}

// With a disassembler, as in Debian's 7.2, a line is "0x004005c0:  d503201f  nop", or in Thumb
// "0x00010400:  f04f 0b00  mov.w fp, #0". Without one,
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
        // Two spaces end the code.
        for (line = colon + 1 + strspn(colon + 1, " "); isxdigit((unsigned char)*line);
             line += *line == ' ') {
            char *end = NULL;
            const uint32_t code = (uint32_t)strtoul(line, &end, 16);
            hand_on(next, code, tw_smaller((size_t)(end - line) / 2, sizeof code), handler,
                    context);
            line = end;
        }
    } else if (tw_skip_prefix(&line, "OBJD-T: ")) {
        for (size_t count = 0; (count = strnlen(line, 8)) > 0; line += count) {
            char digits[] = "00000000";
            memcpy(digits, line, count);
            hand_on(next, __builtin_bswap32((uint32_t)strtoul(digits, NULL, 16)), count / 2,
                    handler, context);
        }
    }
}
