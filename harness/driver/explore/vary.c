#include "vary.h"

#include <math.h>
#include <stdlib.h>

// A case with more work than this is often cut down before it is varied.
enum { CHEAP_WORK = 20000, LARGEST_USUAL_PARAMETER = 8, PICKS = 12 };

typedef struct change {
    tw_case *c;
    tw_pins *pins;
    tw_random *random;
} change;

static bool chance(const change *self, uint32_t percent) {
    return tw_random_below(self->random, 100) < percent;
}

static uint32_t below(const change *self, size_t bound) {
    return tw_random_below(self->random, (uint32_t)bound);
}

static void start(tw_variant *child, const tw_case *from, const tw_pins *pins, tw_random *random) {
    *child = (tw_variant){tw_case_copy(from), *pins};
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        free(child->c.values[i]);
        child->c.values[i] = NULL;
    }
    child->c.seed = 1 + tw_random_below(random, 999999);
}

// Gaps and splits that no longer fit the shapes are dropped.
static bool finish(tw_case *c) {
    tw_error ignored;
    if (tw_case_finish(c, &ignored)) {
        return true;
    }
    c->placement = (tw_placement){0};
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        c->gaps[slot].count = 0;
    }
    return tw_case_finish(c, &ignored);
}

static bool end(tw_variant *child, bool ok) {
    ok = ok && finish(&child->c);
    if (!ok) {
        tw_case_free(&child->c);
    }
    return ok;
}

// Puts a changed copy in the place of its original if `ok`, or else drops it.
static bool adopt(tw_case *c, tw_case *changed, bool ok) {
    tw_case_free(ok ? c : changed);
    if (ok) {
        *c = *changed;
    }
    return ok;
}

// Mostly one that is not pinned.
static bool pick_size(const change *self, bool axes_only, tw_size *size) {
    tw_size_list sizes;
    tw_list_sizes(self->c, &sizes);
    const size_t count = axes_only ? sizes.axes : sizes.count;
    for (size_t tries = 0; count > 0 && tries < PICKS; tries++) {
        *size = sizes.items[below(self, count)];
        if (!tw_is_pinned(self->pins, self->c, *size) || chance(self, 3)) {
            return true;
        }
    }
    return false;
}

// Sets a size, unless through a tie that would change another that is pinned. If `pins`, pins it
// and all that changed with it. `output_axis` is negative, or as for tw_size_set_for_output.
static bool set_size(const change *self, tw_size size, double number, int output_axis, bool pins) {
    tw_case changed = tw_case_copy(self->c);
    tw_pins more = *self->pins;
    bool ok = output_axis < 0
                  ? tw_size_set(&changed, size, number)
                  : tw_size_set_for_output(&changed, size, (uint32_t)output_axis, number);
    const bool overrides = tw_is_pinned(self->pins, self->c, size);
    tw_size_list sizes;
    tw_list_sizes(self->c, &sizes);
    tw_pin_size(&more, self->c, size);
    for (const tw_size *other = sizes.items; ok && other < sizes.items + sizes.count; other++) {
        if (tw_size_get(&changed, *other) != tw_size_get(self->c, *other)) {
            ok = overrides || !tw_is_pinned(self->pins, self->c, *other);
            tw_pin_size(&more, self->c, *other);
        }
    }
    *self->pins = ok && pins ? more : *self->pins;
    return adopt(self->c, &changed, ok);
}

static bool set_if_valid(const change *self, tw_size size, double number) {
    tw_case trial = tw_case_copy(self->c);
    const bool ok =
        set_size(&(change){&trial, self->pins, self->random}, size, number, -1, false) &&
        finish(&trial);
    return adopt(self->c, &trial, ok);
}

static double least_of(tw_size size) {
    return size.key->group == TW_KEYS_TENSOR ? 1 : fmax((double)size.key->field->min, 0);
}

// Lowers a size to `least`, or not far above if the op's rules forbid that.
static void lower(const change *self, tw_size size, double least) {
    for (size_t more = 0; least + (double)more < tw_size_get(self->c, size) &&
                          !set_if_valid(self, size, least + (double)more);) {
        more = 2 * more + 1;
    }
}

// Lowers some of the sizes that are not pinned. That makes a case quick, and loosens its ties.
static void cut_down(const change *self, uint32_t percent) {
    tw_size_list sizes;
    tw_list_sizes(self->c, &sizes);
    for (size_t i = sizes.count; i-- > 0;) {
        const tw_size size = sizes.items[i];
        if (!tw_is_pinned(self->pins, self->c, size) && chance(self, percent)) {
            lower(self, size,
                  i < sizes.axes && chance(self, 25) ? 2 + below(self, 3) : least_of(size));
        }
    }
}

// Makes a case valid again by changing one more size. Where `number` has gone into a window, the
// input may have to grow; where into an axis, another input's may have to match it or broadcast.
static bool repair(const change *self, double number) {
    if (finish(self->c)) {
        return true;
    }
    tw_size_list sizes;
    tw_list_sizes(self->c, &sizes);
    for (size_t i = 0, first = below(self, sizes.count); i < sizes.count; i++) {
        const size_t at = (first + i) % sizes.count;
        const tw_size size = sizes.items[at];
        const double now = tw_size_get(self->c, size);
        if (tw_is_pinned(self->pins, self->c, size)) {
            continue;
        }
        if ((now > least_of(size) && set_if_valid(self, size, least_of(size))) ||
            set_if_valid(self, size, number)) {
            return true;
        }
        if (at < sizes.axes && set_if_valid(self, size, now + 8 * number)) {
            lower(self, size, now + 1);
            return true;
        }
    }
    return false;
}

// Code may compare a count of bytes, the last index, a remainder or a number of vectors.
static double near_constant(const change *self, tw_comparand constant, bool literally) {
    const double value = constant.value;
    const double unit = (double)tw_type_size(tw_case_subject(self->c)->type);
    const double step = 4 << below(self, 5);
    const double others[] = {value + 1,
                             value - 1,
                             ceil(value / unit),
                             floor(value / unit) + 1,
                             value + step,
                             value * step,
                             (floor(value / step) + 1) * step,
                             value + 1 + below(self, constant.value + 1)};
    if (literally || chance(self, 75)) {
        return constant.exact ? value : value + chance(self, 60);
    }
    return others[below(self, TW_COUNT(others))];
}

static bool place_constant(const change *self, tw_comparand constant, bool literally) {
    const double number = near_constant(self, constant, literally);
    const bool by_output = !literally && chance(self, 8);
    const bool is_axis =
        by_output || (number > LARGEST_USUAL_PARAMETER && (literally || chance(self, 90)));
    const int axis = by_output ? (int)below(self, self->c->problem.outputs[0].rank + 1) : -1;
    tw_size size;
    for (size_t tries = 0; tries < PICKS && pick_size(self, is_axis, &size); tries++) {
        if (set_size(self, size, number, axis, true)) {
            return repair(self, number);
        }
    }
    return false;
}

bool tw_aim(const tw_variant *parent, const tw_decision *decision, tw_random *random,
            tw_variant *child) {
    start(child, &parent->c, &parent->pins, random);
    const change self = {&child->c, &child->pins, random};
    // Several constants are hard enough to place as they are.
    const bool literally = decision->count > 1 && chance(&self, 65);
    // Some of the tests may be on other things than sizes, or be passed already.
    const uint32_t percent = literally || decision->count == 1 || chance(&self, 50) ? 100 : 60;
    // A size may have been pinned only for its tie to the one that matters.
    const bool loosens = chance(&self, 20);
    for (size_t i = 0; loosens && i < TW_MAX_KEYS; i++) {
        child->pins.items[i] &= (uint16_t)tw_random_bits(random);
    }
    // A size that is not pinned may still be why the parent gets there.
    static const uint32_t cuts[] = {100, 100, 100, 75, 50, 25, 0};
    cut_down(&self, cuts[below(&self, TW_COUNT(cuts))]);
    bool placed = false;
    for (size_t i = 0; i < decision->count; i++) {
        placed |=
            chance(&self, percent) && place_constant(&self, decision->constants[i], literally);
    }
    return end(child, placed);
}

static bool nudge_size(const change *self) {
    tw_size size;
    if (!pick_size(self, chance(self, 40), &size)) {
        return false;
    }
    const double now = tw_size_get(self->c, size);
    const double step = 2 << below(self, 7);
    const double offset = (double)below(self, 3) - 1;
    const double numbers[] = {now + 1,       now - 1,
                              2 * now,       floor(now / 2),
                              now + step,    ceil(now / step) * step,
                              step + offset, 1 + below(self, 16)};
    const double number = numbers[below(self, TW_COUNT(numbers))];
    return set_size(self, size, number, -1, false) && repair(self, number);
}

// Such as a square window, or as many channels out as in.
static bool equate_sizes(const change *self) {
    tw_size_list sizes;
    tw_list_sizes(self->c, &sizes);
    tw_size size;
    return pick_size(self, false, &size) &&
           set_size(self, size, tw_size_get(self->c, sizes.items[below(self, sizes.count)]), -1,
                    false);
}

static bool is_option(const tw_key *key) {
    return key->form == TW_KEY_FIELD && key->field->types == 0 && key->group != TW_KEYS_DATA &&
           tw_field_choices(key->field) != NULL;
}

// Gives a key another of its choices, its default, or the donor's value.
static bool change_key(const change *self, const tw_key *key, const tw_case *donor) {
    if (key->group == TW_KEYS_CONTRACT || key->form > TW_KEY_QUANTIZATION ||
        key->field->types != 0 || !tw_key_applies(key, self->c) ||
        self->pins->items[key - tw_keys_of(donor->problem.op)->keys] != 0) {
        return false;
    }
    // What suits a type or a function may be nonsense for another.
    const bool is_alike = tw_key_applies(key, donor) && tw_problem_subject(&donor->problem)->type ==
                                                            tw_case_subject(self->c)->type;
    const tw_value now = tw_key_get(key, self->c);
    tw_value value = tw_key_default(key, self->c);
    if (is_option(key) && key->group <= TW_KEYS_OP) {
        size_t count = 0;
        while (tw_field_choices(key->field)[count] != NULL) {
            count++;
        }
        value.items[0] = below(self, count);
    } else if ((is_alike || tw_key_is_size(key)) && chance(self, 80)) {
        value = tw_key_get(key, donor);
    } else if (key->field->required || (key->form == TW_KEY_QUANTIZATION && value.items[0] == 0)) {
        return false;
    }
    tw_case changed = tw_case_copy(self->c);
    const bool ok = !tw_value_equal(&value, &now) && tw_set_tied(&changed, key, &value);
    return adopt(self->c, &changed, ok);
}

static bool change_something(const change *self, const tw_case *donor) {
    const tw_keys *keys = tw_keys_of(donor->problem.op);
    if (chance(self, 50)) {
        return chance(self, 85) ? nudge_size(self) : equate_sizes(self);
    }
    const tw_key_group group = below(self, TW_KEYS_CONTRACT);
    const bool takes_group = group >= TW_KEYS_DATA && chance(self, 50);
    const size_t first = below(self, keys->count);
    bool changed = false;
    for (size_t i = 0; i < keys->count && (takes_group || !changed); i++) {
        const tw_key *key = &keys->keys[(first + i) % keys->count];
        changed |= key->group == group && change_key(self, key, donor);
    }
    return changed;
}

// The donor with the parent's sizes, and most of its options: so the type changes, and with it all
// that depends on the type.
static bool graft(const change *self, const tw_case *parent) {
    const tw_keys *keys = tw_keys_of(parent->problem.op);
    for (const tw_key *key = keys->keys; key < keys->keys + keys->count; key++) {
        if (tw_key_is_size(key) ||
            (is_option(key) && key->group == TW_KEYS_OP && chance(self, 85))) {
            const tw_value value = tw_key_get(key, parent);
            tw_key_set(key, self->c, &value);
        }
    }
    tw_size size;
    return !pick_size(self, true, &size) || tw_size_set(self->c, size, tw_size_get(self->c, size));
}

bool tw_vary(const tw_variant *parent, const tw_case *donor, tw_random *random, tw_variant *child) {
    const change self = {&child->c, &child->pins, random};
    const bool grafts = chance(&self, 25);
    start(child, grafts ? donor : &parent->c, &parent->pins, random);
    if (grafts) {
        return end(child, graft(&self, &parent->c));
    }
    if (tw_case_work(&parent->c) > CHEAP_WORK && chance(&self, 50)) {
        cut_down(&self, 30);
    }
    bool changed = false;
    for (uint32_t count = chance(&self, 50) ? 1 : 2 + below(&self, 4); count > 0; count--) {
        changed |= change_something(&self, donor);
    }
    return end(child, changed);
}
