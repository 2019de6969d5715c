#include "lengths.h"

#include "arch.h"
#include "os.h"

uint32_t tw_surveyed_features;
static tw_vector_survey survey;
// In bytes; 0 for a mode that the CPU lacks.
static size_t at_start[TW_VECTOR_MODES], in_use[TW_VECTOR_MODES];

tw_vector_survey tw_survey_vectors(bool tests_sme) {
    tw_surveyed_features = tw_cpu_features();
    for (tw_vector_mode mode = 0; mode < TW_VECTOR_MODES; mode++) {
        in_use[mode] = at_start[mode] = tw_vector_bytes(mode);
        for (tw_length length = TW_128_BITS; at_start[mode] > 0 && length <= TW_2048_BITS;
             length++) {
            const size_t bytes = tw_length_bytes(length);
            survey.lengths[mode] |= (uint32_t)(tw_ask_for_vector_bytes(mode, bytes) == bytes)
                                    << length;
        }
        if (at_start[mode] > 0) {
            tw_ask_for_vector_bytes(mode, at_start[mode]);
        }
    }
    if (at_start[TW_STREAMING] > 0) {
        survey.lengths[TW_SVE] |= at_start[TW_SVE] == 0 ? 1U << TW_NO_SVE : 0;
        survey.sme_is_wrong = tests_sme && !tw_outer_products_are_right();
    }
    return survey;
}

bool tw_use_lengths(const tw_length lengths[TW_VECTOR_MODES]) {
    bool changes = false;
    for (tw_vector_mode mode = 0; mode < TW_VECTOR_MODES; mode++) {
        const bool is_default = lengths[mode] == TW_DEFAULT_LENGTH;
        if (!is_default && (survey.lengths[mode] >> lengths[mode] & 1) == 0) {
            return false;
        }
        const size_t bytes = is_default ? at_start[mode] : tw_length_bytes(lengths[mode]);
        changes |= bytes != in_use[mode];
        in_use[mode] = bytes;
    }
    if (changes) {
        tw_restore_lengths();
    }
    return true;
}

bool tw_restore_lengths(void) {
    bool differed = false;
    for (tw_vector_mode mode = 0; mode < TW_VECTOR_MODES; mode++) {
        if (in_use[mode] > 0 && tw_vector_bytes(mode) != in_use[mode]) {
            tw_ask_for_vector_bytes(mode, in_use[mode]);
            differed = true;
        }
    }
    return differed;
}
