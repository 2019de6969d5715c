#include "lanes.h"

void tw_copy_strided(int8_t *to, size_t to_step, const int8_t *from, size_t from_step,
                     size_t count) {
    for (size_t i = 0; i < count; i += TW_WORDS) {
        const mve_pred16_t active = vctp32q(count - i);
        tw_store_words(to + i * to_step, to_step,
                       tw_load_words(from + i * from_step, from_step, active), active);
    }
}
