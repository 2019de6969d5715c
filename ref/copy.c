#include <twincheck/reference.h>

const tw_reference tw_ref_copy = {.shapes = tw_ref_same_shape, .compute = tw_ref_move_all};
