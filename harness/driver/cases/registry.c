#include "registry.h"

#include "base/memory.h"
#include "definition.h"
#include "keys.h"

#include <string.h>
#include <twincheck/ops/list.h>

#define DECLARE(op, reference, generator)                                                          \
    extern const tw_reference reference;                                                           \
    extern const tw_generator generator;
TW_BUILT_IN_OPS(DECLARE)

typedef struct entry {
    tw_definition definition;
    const char *module;
    const tw_keys *keys;
} entry;

static entry *entries;
static size_t entry_count;

static size_t find(const char *name) {
    size_t index = 0;
    while (index < entry_count && strcmp(entries[index].definition.op->name, name) != 0) {
        index++;
    }
    return index;
}

static void put(size_t index, const tw_definition *definition, const char *module) {
    if (index == entry_count) {
        entries = tw_resize(entries, ++entry_count, sizeof *entries);
    } else {
        tw_keys_free(entries[index].keys);
    }
    entries[index] = (entry){*definition, module, tw_make_keys(definition->op)};
}

#define DEFINITION(op, reference, generator) {&(op), &(reference), &(generator)},

__attribute__((constructor)) static void register_built_in_ops(void) {
    static const tw_definition built_in[] = {TW_BUILT_IN_OPS(DEFINITION)};
    for (size_t i = 0; i < TW_COUNT(built_in); i++) {
        put(i, &built_in[i], NULL);
    }
}

bool tw_register(const tw_definition *definition, const char *module, tw_error *error) {
    if (!tw_check_definition(definition, error)) {
        return false;
    }
    const size_t index = find(definition->op->name);
    if (index < entry_count && entries[index].module != NULL) {
        return TW_FAIL(error, "%s defines an op named %s already", entries[index].module,
                       definition->op->name);
    }
    put(index, definition, module);
    return true;
}

size_t tw_registered_count(void) {
    return entry_count;
}

const tw_op *tw_registered_op(size_t index) {
    return entries[index].definition.op;
}

size_t tw_op_index(const tw_op *op) {
    size_t index = 0;
    while (entries[index].definition.op != op) {
        index++;
    }
    return index;
}

const tw_op *tw_op_named(const char *name) {
    const size_t index = find(name);
    return index < entry_count ? tw_registered_op(index) : NULL;
}

const tw_reference *tw_reference_of(const tw_op *op) {
    return entries[tw_op_index(op)].definition.reference;
}

const tw_generator *tw_generator_of(const tw_op *op) {
    static const tw_generator none;
    const tw_generator *generator = entries[tw_op_index(op)].definition.generator;
    return generator != NULL ? generator : &none;
}

const char *tw_module_of(const tw_op *op) {
    return entries[tw_op_index(op)].module;
}

const tw_keys *tw_keys_of(const tw_op *op) {
    return entries[tw_op_index(op)].keys;
}
