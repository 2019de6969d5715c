#include "hello.h"

#include "description.h"

#include <stdlib.h>

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

#if !defined(__arm__)
#define TARGET "aarch64"
#elif __ARM_ARCH_PROFILE != 'M'
#define TARGET "armv7"
#elif __ARM_ARCH >= 8
#define TARGET "cortex-m55"
#else
#define TARGET "cortex-m4"
#endif

typedef struct traits {
    uint32_t types, features, limits;
} traits;

void tw_put_hello(tw_bytes *out, const tw_kernel *const kernels[], size_t count,
                  const tw_vector_survey *survey, uint64_t memory) {
    const size_t frame = tw_begin_frame(out, TW_FRAME_HELLO);
    const uint32_t version = TW_PROTOCOL_VERSION;
    const uint32_t features = tw_cpu_features();
    tw_put_record(out, TW_TAG_VERSION, 0, &version, sizeof version);
    tw_put_record(out, TW_TAG_FEATURES, 0, &features, sizeof features);
    tw_put_record(out, TW_TAG_VECTORS, 0, survey, sizeof *survey);
    tw_put_string(out, TW_TAG_COMPILER, COMPILER);
    tw_put_string(out, TW_TAG_TARGET, TARGET);
    if (memory > 0) {
        tw_put_record(out, TW_TAG_MEMORY, 0, &memory, sizeof memory);
    } else {
        tw_put_record(out, TW_TAG_FAR_GAPS, 0, NULL, 0);
    }
    for (size_t i = 0; i < count; i++) {
        const tw_kernel *kernel = kernels[i];
        const traits own = {tw_kernel_types(kernel), kernel->features, kernel->limits};
        tw_put_string(out, TW_TAG_KERNEL, kernel->name);
        tw_put_string(out, TW_TAG_OP, kernel->op->name);
        tw_put_string(out, TW_TAG_WHERE, kernel->where != NULL ? kernel->where : "");
        tw_put_string(out, TW_TAG_ALSO, kernel->also != NULL ? kernel->also : "");
        tw_put_record(out, TW_TAG_TRAITS, 0, &own, sizeof own);
        tw_put_fields(out, TW_TAG_CONTRACT, tw_contract_fields, tw_contract_field_count,
                      &kernel->contract, NULL);
        size_t first = 0;
        while (kernels[first]->op != kernel->op) {
            first++;
        }
        if (first == i) {
            tw_put_description(out, kernel->op);
        }
    }
    tw_end_frame(out, frame);
}

static bool read_string(const tw_record *record, const char **string) {
    *string = tw_record_string(record);
    return *string != NULL;
}

static bool add_kernel(const tw_record *record, tw_hello *hello) {
    tw_kernel_info *kernels =
        reallocarray(hello->kernels, hello->kernel_count + 1, sizeof *hello->kernels);
    if (kernels == NULL) {
        return false;
    }
    hello->kernels = kernels;
    tw_kernel_info *kernel = &kernels[hello->kernel_count++];
    *kernel = (tw_kernel_info){.op_name = "", .where = "", .also = ""};
    return read_string(record, &kernel->name);
}

static bool describe_kernel(const tw_record *record, tw_kernel_info *kernel) {
    traits own = {0};
    switch (record->tag) {
    case TW_TAG_OP:
        return read_string(record, &kernel->op_name);
    case TW_TAG_WHERE:
        return read_string(record, &kernel->where);
    case TW_TAG_ALSO:
        return read_string(record, &kernel->also);
    case TW_TAG_CONTRACT:
        return tw_record_field(record, tw_contract_fields, tw_contract_field_count,
                               &kernel->contract);
    case TW_TAG_OP_PART: // they follow one another
        if (kernel->description.data == NULL) {
            kernel->description.data = record->payload.data - sizeof(tw_record_header);
        }
        kernel->description.length = (size_t)(record->payload.data - kernel->description.data) +
                                     tw_padded(record->payload.length);
        return true;
    case TW_TAG_TRAITS:
        if (!tw_record_struct(record, &own, sizeof own)) {
            return false;
        }
        kernel->types = own.types;
        kernel->features = own.features;
        kernel->limits = own.limits;
        return true;
    default:
        return true;
    }
}

static bool read_record(const tw_record *record, tw_hello *hello) {
    switch (record->tag) {
    case TW_TAG_VERSION:
        return tw_record_struct(record, &hello->version, sizeof hello->version);
    case TW_TAG_FEATURES:
        return tw_record_struct(record, &hello->features, sizeof hello->features);
    case TW_TAG_VECTORS:
        hello->has_survey = true;
        return tw_record_struct(record, &hello->survey, sizeof hello->survey);
    case TW_TAG_COMPILER:
        return read_string(record, &hello->compiler);
    case TW_TAG_TARGET:
        return read_string(record, &hello->target);
    case TW_TAG_MEMORY:
        return tw_record_struct(record, &hello->memory, sizeof hello->memory);
    case TW_TAG_FAR_GAPS:
        hello->maps_far_gaps = true;
        return true;
    case TW_TAG_KERNEL:
        return add_kernel(record, hello);
    default:
        return hello->kernel_count == 0 ||
               describe_kernel(record, &hello->kernels[hello->kernel_count - 1]);
    }
}

bool tw_read_hello(tw_span records, tw_hello *hello) {
    *hello = (tw_hello){.target = "", .compiler = ""};
    tw_record record;
    while (tw_take_record(&records, &record)) {
        if (!read_record(&record, hello)) {
            return false;
        }
    }
    return records.length == 0 && hello->version > 0;
}
