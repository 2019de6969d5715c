#include "diagnosis.h"

#include "base/clock.h"
#include "cases/choose.h"
#include "report/terminal.h"
#include "session/lengths.h"
#include "shrink/shrink.h"

#include <math.h>
#include <stdlib.h>

// A try costs a fraction of a millisecond, unless it needs a new runner or waits out a hang.
enum { ATTEMPTS = 2000, ATTEMPTS_WITH_RESTARTS = 150, ATTEMPTS_FOR_A_HANG = 40 };
// A replay with more earlier cases would explain nothing.
enum { LONGEST_PRELUDE = 16 };

typedef struct diagnoser {
    tw_checker *checker;
    const tw_failure *failure;
    const tw_where *within;
    tw_error *error;
    tw_diagnosis *diagnosis;
    double began, seconds;
    bool broken;       // a try has failed to run
    bool always_fresh; // each try gets a new runner
    bool impatient;    // a hang is called after a short time
} diagnoser;

// Many kernels fail on a window without taps, so any other defect of theirs would shrink into that.
static bool gains_empty_window(const diagnoser *self, const tw_case *c) {
    const tw_fact *empty = tw_find_fact(tw_slice_of("empty_window"));
    return empty->of(c) > empty->of(self->failure->c);
}

static bool is_same_failure(const diagnoser *self, const tw_case *c, const tw_verdict *verdict) {
    return tw_verdict_counts_as_failed(verdict) &&
           strcmp(verdict->kind, self->failure->verdict->kind) == 0 &&
           !gains_empty_window(self, c) && tw_where_matches(self->within, c);
}

static bool is_hang(const diagnoser *self) {
    return strcmp(self->failure->verdict->kind, TW_KIND_HANG) == 0;
}

static bool is_out_of_time(const diagnoser *self) {
    return tw_now() > self->began + self->seconds;
}

static bool try_case(const diagnoser *self, const tw_prelude *prelude, const tw_case *c,
                     bool explains, tw_verdict *verdict) {
    const char *kernel = self->failure->kernel;
    tw_launch *launch = &self->checker->session.launch;
    const double timeout = launch->timeout;
    if (self->impatient && !tw_has_prelude(prelude)) {
        launch->timeout = 0.09 + 2e-6 * (tw_case_work(c) + (double)tw_case_elements(c));
    }
    const bool ok =
        tw_has_prelude(prelude)
            ? tw_check_after(self->checker, prelude, c, kernel, explains, verdict, self->error)
            : tw_check_one(self->checker, c, kernel, explains, verdict, self->error);
    launch->timeout = timeout;
    return ok;
}

static void show_progress(const diagnoser *self, const tw_case *c) {
    const double seconds = tw_now() - self->began;
    if (seconds > 0.5) {
        tw_show_status("shrinking %.30s: trying %zu elements, %.0f of %.0f s",
                       self->failure->kernel, tw_case_elements(c), seconds, self->seconds);
    }
}

static bool fails_after(const diagnoser *self, const tw_prelude *prelude, const tw_case *c,
                        bool *broken) {
    if (self->always_fresh) {
        tw_session_reset(&self->checker->session);
    }
    show_progress(self, c);
    tw_verdict verdict;
    *broken = !try_case(self, prelude, c, false, &verdict);
    return !*broken && is_same_failure(self, c, &verdict);
}

static bool still_fails(void *context, const tw_case *c, bool *broken) {
    const diagnoser *self = context;
    return fails_after(self, &self->diagnosis->prelude, c, broken);
}

// Runs the smallest case as a user would replay it.
static bool confirm(const diagnoser *self, tw_diagnosis *diagnosis) {
    tw_verdict verdict;
    if (!self->checker->session.unused) {
        tw_session_reset(&self->checker->session);
    }
    if (!try_case(self, &diagnosis->prelude, &diagnosis->smallest, true, &verdict)) {
        return false;
    }
    diagnosis->reproduces = is_same_failure(self, &diagnosis->smallest, &verdict);
    tw_explanation_free(diagnosis->reproduces ? diagnosis->verdict.explanation
                                              : verdict.explanation);
    if (diagnosis->reproduces) {
        diagnosis->verdict = verdict;
    }
    return true;
}

static bool is_enough(void *context, const tw_prelude *prelude, bool *stops) {
    diagnoser *self = context;
    const bool fails = fails_after(self, prelude, &self->diagnosis->smallest, &self->broken);
    *stops = self->broken || is_out_of_time(self);
    return fails;
}

// For a failure that does not show alone: finds the earlier cases that it needs, if there are any.
static bool find_prelude(diagnoser *self, const tw_history *history, tw_diagnosis *diagnosis) {
    tw_prelude *prelude = &diagnosis->prelude;
    *prelude = tw_recall_prelude(history, self->failure->c);
    self->always_fresh = true;
    bool stops = false;
    bool fails = prelude->count > 0 && is_enough(self, prelude, &stops);
    if (!fails && !stops) {
        prelude->on_all_kernels = true;
        fails = is_enough(self, prelude, &stops);
    }
    if (fails && !stops) {
        tw_trim_prelude(prelude, is_enough, self);
    }
    const bool ok =
        !self->broken && (!fails || prelude->count > LONGEST_PRELUDE || confirm(self, diagnosis));
    if (!diagnosis->reproduces) {
        tw_prelude_free(prelude);
        self->always_fresh = false;
    }
    return ok;
}

static bool run_shrinker(diagnoser *self, tw_case *c, tw_still_fails *test, size_t attempts) {
    const tw_shrink_limits limits = {attempts, fmax(self->seconds / TW_USUAL_SHRINK_SECONDS, 1),
                                     self->began + self->seconds};
    const tw_shrink_end end = tw_shrink(c, test, self, &limits);
    self->diagnosis->stopped_early = end == TW_STOPPED_EARLY;
    return end != TW_TEST_BROKE;
}

static bool still_prepares(void *context, const tw_case *c, bool *broken) {
    const diagnoser *self = context;
    tw_prelude prelude = self->diagnosis->prelude;
    prelude.cases = (tw_case *)c;
    return fails_after(self, &prelude, &self->diagnosis->smallest, broken);
}

// Where there is just one earlier case. It shrinks first, since most often it sets a size that the
// failing case must then exceed.
static bool shrink_prelude(diagnoser *self, tw_prelude *prelude) {
    return prelude->count != 1 || is_hang(self) ||
           run_shrinker(self, prelude->cases, still_prepares, ATTEMPTS_WITH_RESTARTS / 2);
}

static bool shrink(diagnoser *self, tw_diagnosis *diagnosis) {
    if (is_hang(self) && self->always_fresh) {
        diagnosis->stopped_early = true;
        return true;
    }
    const bool restarts =
        self->always_fresh || strcmp(self->failure->verdict->kind, TW_KIND_CRASH) == 0;
    const size_t attempts = is_hang(self) ? ATTEMPTS_FOR_A_HANG
                            : restarts    ? ATTEMPTS_WITH_RESTARTS
                                          : ATTEMPTS;
    const tw_case before = tw_case_copy(&diagnosis->smallest);
    bool ok = run_shrinker(self, &diagnosis->smallest, still_fails, attempts);
    self->impatient = false;
    ok = ok && confirm(self, diagnosis);
    tw_case rejected = before;
    if (!ok || !diagnosis->reproduces) {
        rejected = diagnosis->smallest;
        diagnosis->smallest = before;
    }
    tw_case_free(&rejected);
    return ok;
}

static bool meets(const tw_case *c, const char *term) {
    tw_where where = {0};
    tw_error ignored;
    const bool holds =
        tw_where_add(&where, c->problem.op, term, &ignored) && tw_where_matches(&where, c);
    tw_where_free(&where);
    return holds;
}

// Adds a term if the original case meets it too.
static void add_term(const diagnoser *self, tw_text *cause, tw_text *term) {
    if (meets(self->failure->c, tw_text_string(term))) {
        tw_text_separate(cause, " ");
        tw_text_add(cause, "%s", tw_text_string(term));
    }
    tw_text_free(term);
}

// Whether a choice is newer than the failing kernel, so that its absence says nothing.
static bool is_unasked(const diagnoser *self, const tw_case *c, const tw_key *key, size_t choice) {
    const tw_kernel_info *info = self->checker->session.hello.kernels;
    while (strcmp(info->name, self->failure->kernel) != 0) {
        info++;
    }
    const tw_field *field = key->field;
    if (field->types != 0 && key->slot != TW_NO_SLOT) {
        return tw_problem_tensor(&c->problem, key->slot) == tw_problem_subject(&c->problem) &&
               ((TW_ALL_TYPES | info->types) & TW_TYPE(choice)) == 0;
    }
    const char *name = tw_field_choices(field)[choice];
    return tw_field_has_added(field, choice) && !tw_terms_name(info->also, field->name, name) &&
           !tw_terms_name(info->where, field->name, name);
}

// Lists the values of a choice under which the case still fails; nothing if that is all of them.
static void probe_choice(diagnoser *self, const tw_case *c, const tw_key *key, tw_text *term,
                         bool *broken) {
    const char *const *choices = tw_field_choices(key->field);
    const double own = tw_key_get(key, c).items[0];
    // A hang is too slow to ask about.
    const bool probes =
        key->group != TW_KEYS_PLACEMENT && key->field->kind != TW_FIELD_FLAG && !is_hang(self);
    bool all = true;
    for (size_t i = 0; choices[i] != NULL && !*broken; i++) {
        if (!tw_field_allows(key->field, i) || is_unasked(self, c, key, i)) {
            continue;
        }
        tw_case other = tw_case_copy(c);
        const bool fails = (double)i == own ||
                           (probes && !is_out_of_time(self) && tw_case_choose(&other, key, i) &&
                            still_fails(self, &other, broken));
        tw_case_free(&other);
        if (fails) {
            tw_text_add(term, "%s%s%s", term->length == 0 ? key->field->name : "",
                        term->length == 0 ? "=" : "|", choices[i]);
        }
        all = all && fails;
    }
    // A short list of types says something even if it is all that the op has.
    if (all && (key->field->types == 0 || (~key->field->types & TW_ALL_TYPES) == 0)) {
        tw_text_clear(term);
    }
}

static const tw_session_kernel *kernel_of(const diagnoser *self) {
    static const tw_session_kernel unknown;
    const tw_session *session = &self->checker->session;
    for (size_t i = 0; i < session->hello.kernel_count; i++) {
        if (strcmp(session->kernels[i].info->name, self->failure->kernel) == 0) {
            return &session->kernels[i];
        }
    }
    return &unknown;
}

// Likewise for a vector length. The smallest case may be too small to fail at a greater one, so the
// case as found is tried too.
static void probe_length(diagnoser *self, const tw_case *c, tw_vector_mode mode, tw_text *term,
                         bool *broken) {
    const uint32_t all = kernel_of(self)->lengths[mode];
    uint32_t failing =
        1U << c->placement.lengths[mode] | 1U << self->failure->c->placement.lengths[mode];
    const tw_case *tried[] = {c, self->failure->c};
    for (size_t i = 0; i < TW_COUNT(tried) && !is_hang(self); i++) {
        tw_case other = *tried[i];
        for (tw_length length = 0; length < TW_LENGTH_COUNT && !*broken; length++) {
            other.placement.lengths[mode] = length;
            if (((all & ~failing) >> length & 1) != 0 && still_fails(self, &other, broken)) {
                failing |= 1U << length;
            }
        }
    }
    if ((all & ~failing) != 0) {
        tw_print_lengths(term, mode, failing);
    }
}

static bool is_gap(const tw_key *key) {
    return key->group == TW_KEYS_PLACEMENT && key->slot != TW_NO_SLOT && key->field->is_list;
}

// Shrinking moves toward ordinary numbers. Without these terms, a failure that needs an extreme one
// would stand for all of its kernel's, and hide the rest.
static void add_extremes(const diagnoser *self, const tw_case *c, tw_text *cause) {
    static const char *const extremes[] = {"gain>=256",      "gain<1e-4",        "largest>1e18",
                                           "smallest<1e-18", "largest_s32>=1e9", "elements>=32768"};
    for (size_t i = 0; i < TW_COUNT(extremes); i++) {
        if (meets(c, extremes[i]) && meets(self->failure->c, extremes[i])) {
            tw_text_separate(cause, " ");
            tw_text_add(cause, "%s", extremes[i]);
        }
    }
}

// What has survived shrinking is what the failure needs.
static bool find_cause(diagnoser *self, tw_diagnosis *diagnosis, bool is_shrunk) {
    const tw_case *c = &diagnosis->smallest;
    const tw_keys *keys = tw_keys_of(c->problem.op);
    tw_text cause = {0};
    bool broken = false;
    for (const tw_key *key = keys->keys; key < keys->keys + keys->count; key++) {
        const tw_field *field = key->field;
        const tw_value usual = tw_key_default(key, c);
        tw_text term = {0};
        if (key->form != TW_KEY_FIELD || key->group > TW_KEYS_PLACEMENT ||
            key->group == TW_KEYS_DATA || tw_key_is_implied(key, c) || is_gap(key)) {
            continue;
        }
        if (tw_mode_of_key(key) < TW_VECTOR_MODES) {
            probe_length(self, c, tw_mode_of_key(key), &term, &broken);
        } else if (tw_field_choices(field) != NULL) {
            probe_choice(self, c, key, &term, &broken);
        } else if (!field->required && (field->kind != TW_FIELD_FLOAT || field->items > 1)) {
            tw_text_add(&term, "%s!=", field->name);
            tw_print_value(&term, field, &usual);
        }
        if (term.length > 0) {
            add_term(self, &cause, &term);
        }
        tw_text_free(&term);
    }
    for (const tw_fact *fact = tw_facts; fact < tw_facts + tw_fact_count; fact++) {
        if (fact->field.kind == TW_FIELD_FLAG && fact->of(c) != 0) {
            tw_text term = {0};
            tw_text_add(&term, "%s=yes", fact->field.name);
            add_term(self, &cause, &term);
        }
    }
    if (is_shrunk) {
        add_extremes(self, c, &cause);
    }
    diagnosis->cause = tw_text_take(&cause);
    return !broken;
}

bool tw_diagnose(tw_checker *checker, const tw_failure *failure, const tw_inquiry *inquiry,
                 tw_diagnosis *diagnosis, tw_error *error) {
    const bool shrinks = inquiry->shrinks;
    diagnoser self = {.checker = checker,
                      .failure = failure,
                      .within = inquiry->within,
                      .error = error,
                      .diagnosis = diagnosis,
                      .began = tw_now(),
                      .seconds = inquiry->seconds > 0 ? inquiry->seconds : TW_USUAL_SHRINK_SECONDS};
    *diagnosis = (tw_diagnosis){.smallest = tw_case_copy(failure->c), .verdict = *failure->verdict};
    diagnosis->verdict.explanation = NULL;
    tw_fit_lengths(kernel_of(&self), diagnosis->smallest.placement.lengths);
    // A hang has outlasted the full timeout once, and its shrunk form will have to again.
    self.impatient = is_hang(&self) && shrinks;
    bool ok = confirm(&self, diagnosis);
    if (ok && !diagnosis->reproduces && !failure->c->placement.warmup) {
        // It may need state from an earlier case, which a warm-up stands in for.
        diagnosis->smallest.placement.warmup = true;
        ok = confirm(&self, diagnosis);
        diagnosis->smallest.placement.warmup = diagnosis->reproduces;
    }
    if (ok && !diagnosis->reproduces && inquiry->history != NULL) {
        ok = find_prelude(&self, inquiry->history, diagnosis);
    }
    diagnosis->first = tw_record_copy(&tw_explanation_schema, diagnosis->verdict.explanation);
    if (ok && shrinks && diagnosis->reproduces) {
        ok = shrink_prelude(&self, &diagnosis->prelude) && shrink(&self, diagnosis);
        if (ok && !diagnosis->reproduces) { // the tries have leant on each other
            self.always_fresh = true;
            ok = shrink(&self, diagnosis);
            diagnosis->reproduces = true;
        }
    }
    ok = ok && find_cause(&self, diagnosis, shrinks && !diagnosis->stopped_early);
    tw_clear_status();
    return ok;
}

void tw_diagnosis_free(tw_diagnosis *diagnosis) {
    tw_case_free(&diagnosis->smallest);
    tw_explanation_free(diagnosis->verdict.explanation);
    tw_explanation_free(diagnosis->first);
    tw_prelude_free(&diagnosis->prelude);
    free(diagnosis->cause);
}
