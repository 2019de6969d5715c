#include "workloads.h"

#include "base/lines.h"
#include "base/memory.h"
#include "commands/bench/workloads_text.h"

#include <stdlib.h>
#include <string.h>

static bool add_line(void *list, const char *line, size_t number, tw_error *error) {
    (void)number;
    return tw_case_list_add(list, line, error);
}

static bool add_text(tw_case_list *list, const char *text, tw_error *error) {
    FILE *stream = fmemopen((char *)text, strlen(text), "r");
    if (stream == NULL) {
        tw_out_of_memory();
    }
    const bool ok = tw_read_stream_lines(stream, "the built-in workloads", add_line, list, error);
    fclose(stream);
    return ok;
}

bool tw_add_workloads(tw_case_list *list, tw_error *error) {
    return add_text(list, TW_WORKLOADS, error);
}

bool tw_add_max_workloads(tw_case_list *list, tw_error *error) {
    return add_text(list, TW_WORKLOADS_MAX, error);
}

// A predicate with a key that the op lacks selects none of its cases.
static bool is_selected(const char *line, const bool *ops, const char *predicate, bool *understood,
                        tw_error *error) {
    tw_case c;
    if (!tw_parse_case(line, &c, error)) {
        return false;
    }
    tw_where where = {0};
    const bool applies = (ops == NULL || ops[tw_op_index(c.problem.op)]) &&
                         tw_where_add(&where, c.problem.op, predicate, error);
    *understood |= applies;
    const bool selected = applies && tw_where_matches(&where, &c);
    tw_where_free(&where);
    tw_case_free(&c);
    return selected;
}

bool tw_filter_cases(tw_case_list *list, const tw_selectors *selectors, tw_error *error) {
    bool *ops = selectors->ops != NULL ? tw_allocate(tw_registered_count(), sizeof *ops) : NULL;
    if (ops != NULL && !tw_parse_op_list(selectors->ops, ops, error)) {
        free(ops);
        return false;
    }
    const char *predicate = selectors->where != NULL ? selectors->where : "";
    bool understood = false;
    size_t kept = 0;
    error->message[0] = '\0';
    for (size_t i = 0; i < list->count; i++) {
        if (is_selected(list->lines[i], ops, predicate, &understood, error)) {
            list->lines[kept++] = list->lines[i];
        } else {
            free(list->lines[i]);
        }
    }
    list->count = kept;
    free(ops);
    if (!understood && error->message[0] != '\0') {
        return TW_FAIL_IN(error, "--where");
    }
    return kept > 0 || TW_FAIL(error, "there is no case to measure");
}
