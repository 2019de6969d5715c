#include "placement.h"

#include <twincheck/problem.h>

#define AT(member) offsetof(tw_placement, member)
#define OFFSET_FIELD(key, slot, tensor)                                                            \
    .name = (key), .help = "elements between a guard page and " tensor, .kind = TW_FIELD_SIZE,     \
    .offset = AT(offsets[slot]), .max = TW_MAX_OFFSET

const tw_field tw_placement_fields[] = {
    {OFFSET_FIELD("offset", 0, "input 0")},
    {OFFSET_FIELD("offset1", 1, "input 1")},
    {OFFSET_FIELD("offset2", 2, "input 2")},
    {OFFSET_FIELD("out_offset", 3, "output 0")},
    {OFFSET_FIELD("out1_offset", 4, "output 1")},
    {OFFSET_FIELD("out2_offset", 5, "output 2")},
    {OFFSET_FIELD("out3_offset", 6, "output 3")},
    {OFFSET_FIELD("offset3", 7, "input 3")},
    {OFFSET_FIELD("offset4", 8, "input 4")},
    {OFFSET_FIELD("offset5", 9, "input 5")},
    {OFFSET_FIELD("offset6", 10, "input 6")},
    {OFFSET_FIELD("offset7", 11, "input 7")},
    {.name = "row_guard",
     .help = "a guard page between rows, in tensors of up to 256 short rows",
     .kind = TW_FIELD_FLAG,
     .offset = AT(row_guard)},
    {.name = "in_place",
     .help = "the input whose memory the output shares",
     .offset = AT(in_place),
     .choices =
         (const char *const[]){"no", "in", "in1", "in2", "in3", "in4", "in5", "in6", "in7", NULL}},
    {.name = "split",
     .help = "AXIS,POSITION,...: cuts the output into pieces that run in shuffled order",
     .kind = TW_FIELD_SIZE,
     .offset = AT(split),
     .items = 2 * TW_MAX_CUTS,
     .is_list = true,
     .length_offset = AT(split_count),
     .max = 1 << 26},
    {.name = "threads",
     .help = "runs the pieces on so many threads",
     .kind = TW_FIELD_SIZE,
     .offset = AT(threads),
     .max = TW_MAX_THREADS},
    {.name = "warmup",
     .help = "first runs similar plans, and this plan on other data",
     .kind = TW_FIELD_FLAG,
     .offset = AT(warmup)},
    // These two stay last.
    {.name = "vl",
     .help = "bits in an SVE vector; none is a core with SME alone",
     .offset = AT(lengths[TW_SVE]),
     .choices =
         (const char *const[]){"default", "128", "256", "512", "1024", "2048", "none", NULL}},
    {.name = "svl",
     .help = "bits in a vector in SME's streaming mode",
     .offset = AT(lengths[TW_STREAMING]),
     .choices = (const char *const[]){"default", "128", "256", "512", "1024", "2048", NULL}},
};

const size_t tw_placement_field_count = TW_COUNT(tw_placement_fields);

const tw_field *tw_length_field(tw_vector_mode mode) {
    return &tw_placement_fields[TW_COUNT(tw_placement_fields) - TW_VECTOR_MODES + mode];
}

bool tw_can_run_in_place(const tw_problem *problem, size_t input) {
    const tw_tensor *from = &problem->inputs[input];
    const tw_tensor *to = &problem->outputs[0];
    return problem->op->in_place && problem->op->inputs[input].role == TW_ROLE_DATA &&
           tw_same_shape(from, to) && tw_type_size(from->type) == tw_type_size(to->type);
}

bool tw_can_split(const tw_problem *problem) {
    bool alike = true;
    for (size_t i = 1; i < TW_OUTPUT_LIMIT; i++) {
        alike &=
            problem->outputs[i].rank == 0 || tw_same_shape(&problem->outputs[i], problem->outputs);
    }
    return alike;
}
