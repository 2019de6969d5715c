#include "selection.h"

#include "base/memory.h"
#include "cases/line.h"
#include "cases/opt_in.h"
#include "session/lengths.h"

#include <stdlib.h>

bool tw_parse_op_list(const char *list, bool *named, tw_error *error) {
    char *words = tw_normalize_words(list);
    tw_slice rest = tw_slice_of(words);
    bool ok = true;
    for (tw_slice item; ok && tw_slice_next(&rest, ", ", &item);) {
        char name[61];
        snprintf(name, sizeof name, "%.*s", TW_SLICE(item));
        const tw_op *op = tw_require_op(name, error);
        ok = op != NULL || TW_FAIL_IN(error, "--op");
        if (ok) {
            named[tw_op_index(op)] = true;
        }
    }
    free(words);
    return ok;
}

// Why no op could be selected: the cause that got furthest.
typedef struct refusal {
    size_t progress;
    tw_error error;
} refusal;

// Some types, a kernel's `where` and --where, as one predicate that a case can meet. Free the
// predicate even if this fails.
static bool make_constraint(tw_where *where, const tw_op *op, uint32_t types,
                            const char *kernel_where, const tw_selectors *selectors, refusal *why) {
    where->memory = selectors->memory;
    tw_text text = {0};
    for (tw_type type = 0; (op->types & ~types) != 0 && type < TW_TYPE_COUNT; type++) {
        if ((types & op->types & TW_TYPE(type)) != 0) {
            tw_text_add(&text, "%s%s", text.length == 0 ? "type=" : "|", tw_type_names[type]);
        }
    }
    tw_text_add(&text, " %s", kernel_where);
    const bool parses =
        tw_where_add(where, op, text.characters, &why->error) &&
        tw_where_add(where, op, selectors->where != NULL ? selectors->where : "", &why->error);
    tw_text_free(&text);
    tw_case sample;
    if (parses && tw_generate(op, selectors->seed, 0, where, &sample, &why->error)) {
        tw_case_free(&sample);
        return true;
    }
    why->progress = parses ? SIZE_MAX : tw_where_progress(where);
    return false;
}

bool tw_constrain_to_kernel(tw_where *where, const tw_session_kernel *kernel,
                            const tw_selectors *selectors) {
    const tw_kernel_info *info = kernel->info;
    char *terms = tw_where_in_full(kernel->op, info->where, info->also);
    const bool ok =
        (info->types & kernel->op->types) != 0 &&
        make_constraint(where, kernel->op, info->types, terms, selectors, &(refusal){0});
    free(terms);
    return ok && tw_confine_to_lengths(where, kernel->op, kernel->lengths);
}

static void add_constraint(const tw_selectors *selectors, tw_selected_op *selected, uint32_t types,
                           const char *kernel_where, refusal *best) {
    tw_where where = {0};
    refusal why;
    if (make_constraint(&where, selected->op, types, kernel_where, selectors, &why)) {
        selected->constraints =
            tw_resize(selected->constraints, selected->constraint_count + 1, sizeof where);
        selected->constraints[selected->constraint_count++] = where;
        return;
    }
    // Whoever gives a module most likely means its ops.
    if (why.progress > best->progress ||
        (why.progress == best->progress && tw_module_of(selected->op) != NULL)) {
        *best = why;
    }
    tw_where_free(&where);
}

// Kernels with the same `where` share a constraint. The first of them gets all their types, with
// all that they ask for in `also`, and the others no type.
static uint32_t shared_types(const tw_session *session, const tw_session_kernel *kernel,
                             tw_text *also) {
    uint32_t types = 0;
    for (size_t i = 0; i < session->hello.kernel_count; i++) {
        const tw_session_kernel *other = &session->kernels[i];
        if (other->op == kernel->op && other->runnable &&
            strcmp(other->info->where, kernel->info->where) == 0) {
            if (other < kernel) {
                return 0;
            }
            types |= other->info->types;
            tw_text_add(also, " %s", other->info->also);
        }
    }
    return types;
}

// If an op has scalable kernels, all its cases name the lengths. Other kernels ignore them.
static void spread_over_lengths(tw_selected_op *selected, const tw_session *session) {
    uint32_t lengths[TW_VECTOR_MODES] = {0};
    for (size_t i = 0; i < session->hello.kernel_count; i++) {
        const tw_session_kernel *kernel = &session->kernels[i];
        for (tw_vector_mode mode = 0; mode < TW_VECTOR_MODES; mode++) {
            lengths[mode] |=
                kernel->op == selected->op && kernel->runnable ? kernel->lengths[mode] : 0;
        }
    }
    for (size_t i = 0; i < selected->constraint_count; i++) {
        tw_confine_to_lengths(&selected->constraints[i], selected->op, lengths);
    }
}

static void constrain(const tw_selectors *selectors, const tw_session *session, bool named,
                      tw_selected_op *selected, refusal *best) {
    for (size_t i = 0; session != NULL && i < session->hello.kernel_count; i++) {
        const tw_session_kernel *kernel = &session->kernels[i];
        tw_text also = {0};
        const uint32_t types = kernel->op == selected->op && kernel->runnable
                                   ? shared_types(session, kernel, &also)
                                   : 0;
        if (types != 0) {
            char *terms = tw_where_in_full(kernel->op, kernel->info->where, tw_text_string(&also));
            add_constraint(selectors, selected, types, terms, best);
            free(terms);
        }
        tw_text_free(&also);
    }
    if (session != NULL) {
        spread_over_lengths(selected, session);
    }
    // Cases that were asked for by name are drawn even if no kernel will take them.
    if (selected->constraint_count == 0 && (named || session == NULL)) {
        add_constraint(selectors, selected, selected->op->types, "", best);
    }
}

bool tw_select(tw_selection *selection, const tw_selectors *selectors, const tw_session *session,
               tw_error *error) {
    *selection = (tw_selection){.selectors = *selectors,
                                .ops = tw_allocate(tw_registered_count(), sizeof(tw_selected_op))};
    selection->selectors.memory = session != NULL ? session->hello.memory : selectors->memory;
    selectors = &selection->selectors;
    bool *named = tw_allocate(tw_registered_count(), sizeof *named);
    bool ok = selectors->ops == NULL || tw_parse_op_list(selectors->ops, named, error);
    refusal best = {0};
    for (size_t i = 0; ok && i < tw_registered_count(); i++) {
        tw_selected_op *selected = &selection->ops[selection->count];
        if (selectors->ops != NULL && !named[i]) {
            continue;
        }
        best.progress = named[i] ? 0 : best.progress;
        selected->op = tw_registered_op(i);
        constrain(selectors, session, named[i], selected, &best);
        selection->count += selected->constraint_count > 0;
        ok = selected->constraint_count > 0 || !named[i] ||
             TW_FAIL(error, "--where: %s", best.error.message);
    }
    free(named);
    if (ok && selection->count == 0 && session == NULL) {
        return TW_FAIL(error, "--where: %s", best.error.message);
    }
    if (ok && selection->count == 0) { // only a --where that no case at all can meet is an error
        tw_selection any;
        ok = tw_select(&any, selectors, NULL, error);
        tw_selection_free(&any);
    }
    return ok;
}

void tw_selection_free(tw_selection *selection) {
    for (size_t i = 0; i < selection->count; i++) {
        for (size_t c = 0; c < selection->ops[i].constraint_count; c++) {
            tw_where_free(&selection->ops[i].constraints[c]);
        }
        free(selection->ops[i].constraints);
    }
    free(selection->ops);
    *selection = (tw_selection){0};
}

bool tw_selected_case(const tw_selection *selection, const tw_selected_op *op, size_t index,
                      tw_case *c, tw_error *error) {
    return tw_generate(op->op, selection->selectors.seed, index,
                       &op->constraints[index % op->constraint_count], c, error);
}

size_t tw_shard_size(const tw_selectors *selectors) {
    const size_t shards = selectors->shard_count;
    return shards == 0 ? selectors->cases : (selectors->cases + shards - selectors->shard) / shards;
}

size_t tw_shard_index(const tw_selectors *selectors, size_t nth) {
    return selectors->shard_count == 0 ? nth : nth * selectors->shard_count + selectors->shard - 1;
}
