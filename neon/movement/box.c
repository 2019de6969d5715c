#include "box.h"

#include "rows.h"
#include "transpose.h"

void tw_box_of_window(tw_box *box, const void *in, const size_t *in_strides, void *out,
                      const tw_tensor *output, const tw_window *window) {
    tw_box_start(box, in, out, tw_type_size(output->type));
    for (uint32_t axis = window->rank; axis-- > 0;) {
        const size_t begin = window->begin[axis];
        box->in += begin * in_strides[axis];
        box->out += begin * output->strides[axis];
        tw_box_add(box,
                   (tw_axis){window->end[axis] - begin, in_strides[axis], output->strides[axis]});
    }
}

void tw_box_copy(tw_box *box) {
    if (tw_try_transpose(box)) {
        return;
    }
    const tw_axis rows = tw_take_rows(box);
    size_t position[TW_MAX_RANK] = {0};
    do {
        tw_copy_rows(box->in, box->out, box->unit, &rows);
    } while (tw_box_next(box, position));
}
