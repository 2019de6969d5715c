// hard_swish in qu8, through a table of all 256 results.
#include "rows.h"

static const char fixed_point_gate[] = "requant_precision.table_in_16_bits";
static const char cached_table[] = "stale_setup.table_ignores_quantization";
static const char last_entry_missing[] = "tail_dropped.last_table_entry";

enum { ENTRIES = 256 };

static void build_table(const tw_problem *problem, uint8_t *table, tw_fault fault) {
    const tw_quantization *in = &problem->inputs[0].quantization;
    const tw_quantization *out = &problem->outputs[0].quantization;
    for (int i = 0; i < (fault == last_entry_missing ? ENTRIES - 1 : ENTRIES); i++) {
        const double x = (double)in->scale * (i - in->zero_point);
        double gate = fmin(fmax(x + 3, 0), 6) / 6;
        gate = fault == fixed_point_gate ? rint(gate * 0x1p15) * 0x1p-15 : gate;
        table[i] = (uint8_t)fmin(fmax(rint(x * gate / out->scale) + out->zero_point, 0), 255);
    }
}

static tw_status configure(tw_plan *plan, void *state) {
    static uint8_t cache[ENTRIES];
    static bool cached;
    if (tw_fault_of(plan) != cached_table) {
        build_table(&plan->problem, state, tw_fault_of(plan));
        return tw_ok();
    }
    if (!cached) {
        build_table(&plan->problem, cache, NULL);
        cached = true;
    }
    memcpy(state, cache, ENTRIES);
    return tw_ok();
}

static void look_up_row(const tw_row *row) {
    const uint8_t *table = tw_plan_state(row->plan);
    for (size_t i = 0; i < row->length; i++) {
        ((uint8_t *)row->out)[i] = table[((const uint8_t *)row->in[0])[i]];
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_each_row(plan, buffers, window, look_up_row);
}

const tw_fault_set tw_fault_set_table = {
    {.name = "hard_swish_qu8",
     .op = &tw_op_activation,
     .types = TW_TYPE(TW_QU8),
     .where = "fn=hard_swish",
     .state_size = ENTRIES,
     .validate = tw_validate_rows,
     .configure = configure,
     .run = run},
    {fixed_point_gate, cached_table, last_entry_missing},
};
