#include "move.h"

const tw_ref_entry tw_ref_copy = {.op = &tw_op_copy, .compute = tw_ref_move_all};
