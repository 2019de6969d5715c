// Which random cases a command is asked for.
#pragma once

#include "generate/generate.h"
#include "session/session.h"

typedef struct tw_selectors {
    const char *ops;   // comma-separated; null for all
    const char *where; // or null
    size_t cases;      // for each op
    uint64_t seed;
    size_t shard, shard_count; // from 1; a count of 0 means no sharding
    uint64_t memory;           // of the runner; tw_select fills it in
} tw_selectors;

// Case i of an op is drawn under constraint i, going round.
typedef struct tw_selected_op {
    const tw_op *op;
    tw_where *constraints;
    size_t constraint_count;
} tw_selected_op;

typedef struct tw_selection {
    tw_selectors selectors;
    tw_selected_op *ops;
    size_t count;
} tw_selection;

// Without --op, it leaves out the ops that cannot meet --where or that have no kernel. With a
// session, the constraints include those that its kernels declare, and there may be no op left.
// Free it even if this fails.
bool tw_select(tw_selection *selection, const tw_selectors *selectors, const tw_session *session,
               tw_error *error);
void tw_selection_free(tw_selection *selection);

// The kernel's types, `where` and lengths, and --where. False if no case meets them; free it even
// so.
bool tw_constrain_to_kernel(tw_where *where, const tw_session_kernel *kernel,
                            const tw_selectors *selectors);

bool tw_selected_case(const tw_selection *selection, const tw_selected_op *op, size_t index,
                      tw_case *c, tw_error *error);

// A shard's share of each op's cases: how many, and the index of its nth.
size_t tw_shard_size(const tw_selectors *selectors);
size_t tw_shard_index(const tw_selectors *selectors, size_t nth);

// Marks the ops in a comma-separated list; `named` has an item for each registered op.
bool tw_parse_op_list(const char *list, bool *named, tw_error *error);
