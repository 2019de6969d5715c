#include "selection.h"

#include "base/memory.h"
#include "cases/line.h"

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

static void add_constraint(const tw_selectors *selectors, tw_selected_op *selected,
                           const char *kernel_where, refusal *best) {
    tw_where where = {0};
    tw_error error;
    tw_case sample;
    const bool parses = tw_where_add(&where, selected->op, kernel_where, &error) &&
                        tw_where_add(&where, selected->op,
                                     selectors->where != NULL ? selectors->where : "", &error);
    if (parses && tw_generate(selected->op, selectors->seed, 0, &where, &sample, &error)) {
        tw_case_free(&sample);
        selected->constraints =
            tw_resize(selected->constraints, selected->constraint_count + 1, sizeof where);
        selected->constraints[selected->constraint_count++] = where;
        return;
    }
    const size_t progress = parses ? SIZE_MAX : tw_where_progress(&where);
    if (progress > best->progress) {
        *best = (refusal){progress, error};
    }
    tw_where_free(&where);
}

// A kernel's types and its `where`, as one predicate. Kernels without a `where` share theirs.
static char *constraint_of(const tw_session *session, const tw_session_kernel *kernel) {
    uint32_t types = 0;
    for (size_t i = 0; i < session->hello.kernel_count; i++) {
        const tw_session_kernel *other = &session->kernels[i];
        if (other->op == kernel->op && other->runnable &&
            strcmp(other->info->where, kernel->info->where) == 0) {
            if (other < kernel) {
                return NULL; // it has been counted
            }
            types |= other->info->types;
        }
    }
    tw_text text = {0};
    for (tw_type type = 0; (kernel->op->types & ~types) != 0 && type < TW_TYPE_COUNT; type++) {
        if ((types & kernel->op->types & TW_TYPE(type)) != 0) {
            tw_text_add(&text, "%s%s", text.length == 0 ? "type=" : "|", tw_type_names[type]);
        }
    }
    tw_text_add(&text, " %s", kernel->info->where);
    return tw_text_take(&text);
}

static void constrain(const tw_selectors *selectors, const tw_session *session, bool named,
                      tw_selected_op *selected, refusal *best) {
    for (size_t i = 0; session != NULL && i < session->hello.kernel_count; i++) {
        const tw_session_kernel *kernel = &session->kernels[i];
        char *text =
            kernel->op == selected->op && kernel->runnable ? constraint_of(session, kernel) : NULL;
        if (text != NULL) {
            add_constraint(selectors, selected, text, best);
        }
        free(text);
    }
    // Cases that were asked for by name are drawn even if no kernel will take them.
    if (selected->constraint_count == 0 && (named || session == NULL)) {
        add_constraint(selectors, selected, "", best);
    }
}

bool tw_select(tw_selection *selection, const tw_selectors *selectors, const tw_session *session,
               tw_error *error) {
    *selection = (tw_selection){.selectors = *selectors,
                                .ops = tw_allocate(tw_registered_count(), sizeof(tw_selected_op))};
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
    if (ok && selection->count == 0) {
        return best.progress > 0 ? TW_FAIL(error, "--where: %s", best.error.message)
                                 : TW_FAIL(error, "the runner has no kernel that this CPU can run");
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
