// The ratio of the scales is rounded once, and so is its product with a lane. Both are exact when
// the scales are powers of two, so exact ties reach FCVTNS, which rounds them to even.
#include "convert.h"

#include "common/conversion.h"
#include "common/table.h"

static tw_status configure_lanes(tw_plan *plan, void *state) {
    const tw_problem *problem = &plan->problem;
    *(tw_conversion *)state = tw_conversion_between(&problem->inputs[0], &problem->outputs[0]);
    return tw_map_configure(plan, state);
}

static tw_status validate_table(const tw_problem *problem) {
    return tw_type_size(problem->outputs[0].type) == 1 ? tw_ok()
                                                       : tw_decline("the output must be 8-bit");
}

static tw_status configure_table(tw_plan *plan, void *state) {
    tw_table *table = state;
    const tw_conversion conversion =
        tw_conversion_between(&plan->problem.inputs[0], &plan->problem.outputs[0]);
    tw_table_start(table);
    tw_map_dense(conversion.map.span, &conversion, table->entries, table->entries, TW_TABLE_SIZE);
    return tw_map_configure(plan, state);
}

const tw_kernel tw_convert_table_q8 = {
    .name = "convert_table_q8",
    .op = &tw_op_convert,
    .types = TW_BYTE_TYPES,
    .contract = {.ties = TW_TIES_EVEN},
    .state_size = sizeof(tw_table),
    .validate = validate_table,
    .configure = configure_table,
    .run = tw_map_run,
};

const tw_kernel tw_convert_lanes = {
    .name = "convert_lanes",
    .op = &tw_op_convert,
    .types = TW_REALS_AND_BF16,
    .contract = {.ties = TW_TIES_EVEN},
    .state_size = sizeof(tw_conversion),
    .configure = configure_lanes,
    .run = tw_map_run,
    .also = "out_type=bf16",
};
