#include <twincheck/contract.h>

#define AT(member) offsetof(tw_contract, member)

const tw_field tw_contract_fields[] = {
    {.name = "tolerance",
     .help = "loose allows a quantized result one more step",
     .offset = AT(tolerance),
     .choices = (const char *const[]){"strict", "loose", NULL}},
    {.name = "sums",
     .help = "float allows for dequantizing before summing",
     .offset = AT(sums),
     .choices = (const char *const[]){"exact", "float", NULL}},
    {.name = "ties",
     .help = "pins exact ties",
     .offset = AT(ties),
     .choices = (const char *const[]){"any", "even", "away", NULL}},
    {.name = "math",
     .help = "the precision of intermediate results",
     .offset = AT(math),
     .choices = (const char *const[]){"f32", "f16", NULL}},
    {.name = "subnormals",
     .help = "flush lets any subnormal operand or result become zero",
     .offset = AT(subnormals),
     .choices = (const char *const[]){"keep", "flush", NULL}},
    {.name = "ulp",
     .help = "replaces the error bound by so many units in the last place",
     .kind = TW_FIELD_FLOAT,
     .offset = AT(ulp),
     .zero = "none"},
    {.name = "slack",
     .help = "bytes past the end of a tensor that may be read",
     .kind = TW_FIELD_SIZE,
     .offset = AT(slack),
     .max = 1 << 20},
    {.name = "winograd",
     .help = "conv2d may use Winograd tiles of up to so many outputs each way",
     .kind = TW_FIELD_SIZE,
     .offset = AT(winograd),
     .max = 7,
     .zero = "none"},
};

const size_t tw_contract_field_count = TW_COUNT(tw_contract_fields);
