#include "sizes.h"

#include "base/memory.h"
#include "cases/cut.h"
#include "cases/operands.h"

#include <math.h>

static void add_group(const tw_case *c, tw_key_group group, tw_size_list *list) {
    const tw_keys *keys = tw_keys_of(c->problem.op);
    for (const tw_key *key = keys->keys; key < keys->keys + keys->count; key++) {
        if (key->group != group || !tw_key_is_size(key) || !tw_key_applies(key, c)) {
            continue;
        }
        const uint32_t count = tw_key_get(key, c).count;
        for (uint32_t item = 0; item < count && list->count < TW_MOST_SIZES; item++) {
            list->items[list->count++] = (tw_size){key, item};
        }
    }
}

void tw_list_sizes(const tw_case *c, tw_size_list *list) {
    list->count = 0;
    add_group(c, TW_KEYS_TENSOR, list);
    list->axes = list->count;
    add_group(c, TW_KEYS_OP, list);
}

double tw_size_get(const tw_case *c, tw_size size) {
    return tw_key_get(size.key, c).items[size.item];
}

bool tw_is_pinned(const tw_pins *pins, const tw_case *c, tw_size size) {
    return (pins->items[size.key - tw_keys_of(c->problem.op)->keys] >> size.item & 1) != 0;
}

void tw_pin_size(tw_pins *pins, const tw_case *c, tw_size size) {
    pins->items[size.key - tw_keys_of(c->problem.op)->keys] |= 1U << size.item;
}

void tw_pin_sizes_of(tw_pins *pins, const tw_case *c, double number) {
    tw_size_list sizes;
    tw_list_sizes(c, &sizes);
    for (size_t i = 0; i < sizes.count; i++) {
        if (tw_size_get(c, sizes.items[i]) == number) {
            tw_pin_size(pins, c, sizes.items[i]);
        }
    }
}

// Further channels repeat the scales of the first ones.
static void fit_channel_scales(tw_case *c, size_t input) {
    const size_t count = c->channel_counts[input];
    const size_t wanted = c->problem.inputs[input].shape[0];
    if (count == 0 || wanted == 0) {
        return;
    }
    float *scales = c->channel_scales[input] =
        tw_resize(c->channel_scales[input], wanted, sizeof(float));
    for (size_t i = count; i < wanted; i++) {
        scales[i] = scales[i - count];
    }
    c->channel_counts[input] = wanted;
    c->problem.inputs[input].quantization.channel_scales = scales;
}

bool tw_set_tied(tw_case *c, const tw_key *key, const tw_value *value) {
    if (key->form == TW_KEY_FIELD && !tw_field_accepts(key->field, value)) {
        return false;
    }
    tw_key_set(key, c, value);
    const bool is_of_input =
        key->group == TW_KEYS_TENSOR && key->slot != TW_NO_SLOT && !tw_slot_is_output(key->slot);
    const size_t leader = is_of_input && tw_key_is_size(key) ? tw_slot_index(key->slot) : 0;
    const bool ok = tw_follow_input(c, leader, NULL);
    for (size_t i = 0; ok && i < TW_INPUT_LIMIT; i++) {
        if (tw_case_has_input(c, i)) {
            fit_channel_scales(c, i);
        }
    }
    return ok;
}

bool tw_size_set(tw_case *c, tw_size size, double number) {
    tw_value value = tw_key_get(size.key, c);
    value.items[size.item] = number;
    return tw_set_tied(c, size.key, &value);
}

// 0 if that gives no valid case.
static double output_size(const tw_case *c, tw_size size, double number, uint32_t axis) {
    tw_case trial = tw_case_copy(c);
    tw_error ignored;
    const bool is_valid = tw_size_set(&trial, size, number) && tw_case_finish(&trial, &ignored);
    const tw_tensor *output = &trial.problem.outputs[0];
    const size_t found = !is_valid             ? 0
                         : axis < output->rank ? output->shape[axis]
                                               : tw_tensor_count(output);
    tw_case_free(&trial);
    return (double)found;
}

bool tw_size_set_for_output(tw_case *c, tw_size size, uint32_t axis, double number) {
    double low = 0;
    double high = 4 * number + 32; // room for a stride and a window
    if (output_size(c, size, high, axis) < number) {
        return false;
    }
    while (high - low > 1) {
        const double middle = floor((low + high) / 2);
        *(output_size(c, size, middle, axis) < number ? &low : &high) = middle;
    }
    return high > 1 && tw_size_set(c, size, high);
}
