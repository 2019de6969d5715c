// Changes one value of a JSON input. Changing bytes would mostly test Jansson.
#include "fuzz.h"

#include "protocol/random.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

// A member of an object, or an item of an array.
typedef struct place {
    json_t *parent, *value;
    const char *key;
    size_t index;
} place;

typedef struct lottery {
    tw_random *random;
    size_t seen;
    place winner;
} lottery;

static void enter_children(lottery *self, json_t *parent);

static void enter(lottery *self, place candidate) {
    if (tw_random_below(self->random, ++self->seen) == 0) {
        self->winner = candidate;
    }
    enter_children(self, candidate.value);
}

static void enter_children(lottery *self, json_t *parent) {
    place child = {.parent = parent};
    json_object_foreach(parent, child.key, child.value) {
        enter(self, child);
    }
    json_array_foreach(parent, child.index, child.value) {
        enter(self, child);
    }
}

static place draw_place(tw_random *random, json_t *root) {
    lottery draw = {.random = random};
    enter_children(&draw, root);
    return draw.winner;
}

static json_t *draw_awkward(tw_random *random) {
    const char *choices = "[null, true, false, [], {}, [[]], [{}], 0, 1, -1, 0.5, 1e308, -1e308,"
                          "2147483648, 9007199254740992, 9223372036854775807, \"\","
                          "\"<script>]]>&\\\"\", \"\\u001b[2J\\r\\n\\u009b\\uffff\", \"%n%s\"]";
    json_t *all = json_loads(choices, 0, NULL);
    json_t *one = json_incref(json_array_get(all, tw_random_below(random, json_array_size(all))));
    json_decref(all);
    return one;
}

// Null if the mutated text is not JSON.
static json_t *mutate_text(const json_t *value) {
    char text[512];
    const size_t size = json_dumpb(value, text, sizeof text, JSON_ENCODE_ANY | JSON_COMPACT);
    return size > sizeof text
               ? NULL
               : json_loadb(text, LLVMFuzzerMutate((uint8_t *)text, size, sizeof text),
                            JSON_DECODE_ANY, NULL);
}

// Null removes the value.
static json_t *draw_replacement(tw_random *random, json_t *root, const json_t *value) {
    switch (tw_random_below(random, 3)) {
    case 0:
        return draw_awkward(random);
    case 1:
        return json_deep_copy(draw_place(random, root).value);
    default:
        return mutate_text(value);
    }
}

static void mutate(tw_random *random, json_t *root) {
    const place at = draw_place(random, root);
    json_t *replacement = draw_replacement(random, root, at.value);
    if (json_is_object(at.parent) && replacement != NULL) {
        json_object_set_new(at.parent, at.key, replacement);
    } else if (json_is_object(at.parent)) {
        json_object_del(at.parent, at.key);
    } else if (replacement != NULL) {
        json_array_insert_new(at.parent, at.index, replacement);
    } else {
        json_array_remove(at.parent, at.index);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    tw_random random = {seed};
    json_t *root = json_loadb((const char *)data, size, 0, NULL);
    char *text = NULL;
    if (json_array_size(root) > 0) {
        mutate(&random, root);
        text = json_dumps(root, JSON_COMPACT);
    }
    const size_t length = text != NULL ? strlen(text) : 0;
    if (length > 0 && length <= capacity) {
        size = (size_t)((uint8_t *)mempcpy(data, text, length) - data);
    } else {
        size = LLVMFuzzerMutate(data, size, capacity);
    }
    free(text);
    json_decref(root);
    return size;
}
