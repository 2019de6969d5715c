#include "lengths.h"

#include <string.h>

void tw_print_lengths(tw_text *out, tw_vector_mode mode, uint32_t set) {
    const tw_field *field = tw_length_field(mode);
    tw_text_add(out, "%s", field->name);
    for (tw_length length = 0; length < TW_LENGTH_COUNT; length++) {
        if ((set >> length & 1) != 0) {
            const bool is_first = (set & ((1U << length) - 1)) == 0;
            tw_text_add(out, "%c%s", is_first ? '=' : '|', field->choices[length]);
        }
    }
}

static uint32_t allowed_by(const tw_where *where, const tw_op *op, tw_vector_mode mode) {
    tw_case c = tw_new_case(op);
    uint32_t set = (1U << TW_LENGTH_COUNT) - 1;
    for (size_t i = 0; i < where->count; i++) {
        tw_term *term = &where->terms[i];
        const bool is_about_it =
            term->subject.fact == NULL && tw_mode_of_key(&term->subject.key) == mode;
        for (tw_length length = 0; is_about_it && length < TW_LENGTH_COUNT; length++) {
            c.placement.lengths[mode] = length;
            set &= ~((uint32_t)!tw_where_matches(&(tw_where){.terms = term, .count = 1}, &c)
                     << length);
        }
    }
    return set;
}

bool tw_confine_to_lengths(tw_where *where, const tw_op *op, const uint32_t sets[TW_VECTOR_MODES]) {
    bool can_meet = true;
    for (tw_vector_mode mode = 0; mode < TW_VECTOR_MODES; mode++) {
        const uint32_t set = sets[mode] & allowed_by(where, op, mode);
        can_meet = can_meet && (set != 0 || sets[mode] == 0);
        if (set != 0) {
            tw_text term = {0};
            tw_error never;
            tw_print_lengths(&term, mode, set);
            tw_where_add(where, op, term.characters, &never);
            tw_text_free(&term);
        }
    }
    return can_meet;
}

static bool has_kernel(const tw_session *session, uint32_t with, uint32_t without) {
    for (size_t i = 0; i < session->hello.kernel_count; i++) {
        const uint32_t needs = session->kernels[i].info->features;
        if (session->kernels[i].runnable && (needs & with) != 0 && (needs & without) == 0) {
            return true;
        }
    }
    return false;
}

// A runner of 0.1.0 can neither tell nor change its length. QEMU can start it with any, and our own
// runner can say which the CPU has.
static void survey_for_old_runner(tw_session *session) {
    const tw_launch launch = {.cpu = session->start.cpu, .qemu = session->launch.qemu};
    tw_session ours;
    tw_error ignored;
    if (tw_session_open(&ours, &launch, &ignored)) {
        session->lengths[TW_SVE] = ours.lengths[TW_SVE] & TW_ALL_LENGTHS;
    }
    tw_session_close(&ours);
}

// Before release 11, QEMU takes SME away along with SVE.
static bool try_core_without_sve(tw_session *session, tw_error *error) {
    tw_session_switch(session, (tw_core){TW_NO_SVE, .lacks_fa64 = true});
    const bool ok = tw_session_connect(session, error);
    if (ok && (session->core_features & (TW_CPU_SME | TW_CPU_SVE)) == TW_CPU_SME) {
        session->lengths[TW_SVE] |= 1U << TW_NO_SVE;
    }
    return ok;
}

// An SME kernel gets each SVE length too, since it must not mistake one length for the other.
static uint32_t lengths_that_matter(const tw_session *session, uint32_t needs,
                                    tw_vector_mode mode) {
    const bool needs_sme = (needs & TW_CPU_ANY_SME) != 0;
    if (mode == TW_STREAMING || (needs & TW_CPU_ANY_SVE) != 0) {
        return mode == TW_SVE || needs_sme ? TW_ALL_LENGTHS : 0;
    }
    const uint32_t with_sve = (session->hello.features & TW_CPU_SVE) != 0 ? TW_ALL_LENGTHS : 0;
    return needs_sme ? with_sve | 1U << TW_NO_SVE : 0;
}

static void plan_kernel(const tw_session *session, tw_session_kernel *kernel) {
    for (tw_vector_mode mode = 0; kernel->runnable && mode < TW_VECTOR_MODES; mode++) {
        const uint32_t matter = lengths_that_matter(session, kernel->info->features, mode);
        const uint32_t allowed = allowed_by(&kernel->where, kernel->op, mode);
        kernel->wanted_lengths[mode] = matter & allowed;
        kernel->lengths[mode] = matter & allowed & session->lengths[mode];
        if (matter != 0 && (allowed & 1U << TW_DEFAULT_LENGTH) == 0) {
            kernel->runnable = kernel->lengths[mode] != 0;
            kernel->usual_lengths[mode] =
                kernel->runnable ? (tw_length)__builtin_ctz(kernel->lengths[mode]) : 0;
        }
    }
}

bool tw_plan_lengths(tw_session *session, tw_error *error) {
    const tw_hello *hello = &session->hello;
    const bool is_emulated_sve = session->start.emulated && (hello->features & TW_CPU_SVE) != 0;
    memcpy(session->lengths, hello->survey.lengths, sizeof session->lengths);
    if (is_emulated_sve && !hello->has_survey && session->launch.runner != NULL &&
        has_kernel(session, TW_CPU_ANY_SVE, 0)) {
        survey_for_old_runner(session);
    }
    if (is_emulated_sve && !hello->survey.sme_is_wrong &&
        has_kernel(session, TW_CPU_ANY_SME, TW_CPU_ANY_SVE) &&
        !try_core_without_sve(session, error)) {
        return false;
    }
    for (size_t i = 0; i < hello->kernel_count; i++) {
        plan_kernel(session, &session->kernels[i]);
    }
    return true;
}

void tw_fit_lengths(const tw_session_kernel *kernel, tw_length lengths[TW_VECTOR_MODES]) {
    for (tw_vector_mode mode = 0; mode < TW_VECTOR_MODES; mode++) {
        if (kernel->wanted_lengths[mode] == 0 || lengths[mode] == TW_DEFAULT_LENGTH) {
            lengths[mode] = kernel->usual_lengths[mode];
        }
    }
}

bool tw_newer_qemu_would_help(const tw_session *session) {
    return session->start.emulated && !tw_is_32_bit(session->start.target) &&
           strcmp(session->start.cpu, session->start.target->cpu) == 0;
}

const char *tw_why_length_is_missing(const tw_session *session, tw_length length) {
    if (!session->hello.has_survey && session->lengths[TW_SVE] == 0) {
        return "which a runner of 0.1.0 cannot switch to; rebuild it";
    }
    return length == TW_NO_SVE && tw_newer_qemu_would_help(session) ? "which needs " TW_QEMU_REMEDY
                                                                    : "which the CPU lacks";
}

bool tw_is_misemulated(const tw_session *session, const tw_session_kernel *kernel) {
    return session->hello.survey.sme_is_wrong && (kernel->info->features & TW_CPU_ANY_SME) != 0;
}
