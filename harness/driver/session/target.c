#include "target.h"

#include "base/text.h"

#include <string.h>
#include <twincheck/status.h>

// QEMU's `max` would let ARMv8's instructions pass for ARMv7's.
const tw_target tw_targets[] = {
    [TW_AARCH64] = {"aarch64", "qemu-aarch64", "qemu-user-static", "max", "neoverse-n1",
                    .triplet = "aarch64-linux-gnu"},
    [TW_ARMV7] = {"armv7", "qemu-arm", "qemu-user-static", "cortex-a7", "cortex-a7",
                  .triplet = "arm-linux-gnueabihf"},
    [TW_CORTEX_M55] = {"cortex-m55", "qemu-system-arm", "qemu-system-arm", "cortex-m55",
                       "cortex-m55", .board = "mps3-an547"},
    [TW_CORTEX_M4] = {"cortex-m4", "qemu-system-arm", "qemu-system-arm", "cortex-m4", "cortex-m4",
                      .board = "mps2-an386"},
};

const tw_target *tw_target_named(const char *name, tw_error *error) {
    tw_text names = {0};
    const tw_target *found = NULL;
    for (const tw_target *each = tw_targets; each < tw_targets + TW_COUNT(tw_targets); each++) {
        found = strcmp(each->name, name) == 0 ? each : found;
        tw_text_separate(&names, ", ");
        tw_text_add(&names, "%s", each->name);
    }
    if (found == NULL) {
        tw_error_set(error, "expected one of %s", names.characters);
    }
    tw_text_free(&names);
    return found;
}
