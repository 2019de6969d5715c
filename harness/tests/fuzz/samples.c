#include "samples.h"

#include "cases/line.h"
#include "fuzz.h"

const tw_case *tw_sample_cases(void) {
    static const char *const lines[TW_SAMPLE_COUNT] = {
        "floor type=f32 shape=2x3 data=special in_place=in",
        "activation type=f16 shape=5 fn=elu invalid=rank",
        "pool2d type=qu8 shape=1x2x2x2 in_q=0.5,3 mode=max layout=nhwc window=2x1 indices=yes",
        "pad type=s32 shape=2x0 pads=0,1,1,0",
        "add type=qs16 shape=2x2 in_q=0.25,0 shape1=1x2 in1_q=1,0 gap=1,0",
        ("conv2d type=qs8 shape=1x2x2x1 in_q=1,0 shape1=2x1x1x1 in1_q=0.5:0.25,0 layout=nhwc "
         "bias=yes"),
    };
    static tw_case cases[TW_SAMPLE_COUNT];
    for (size_t i = 0; i < TW_SAMPLE_COUNT; i++) {
        tw_error error;
        TW_REQUIRE(cases[i].problem.op != NULL || tw_parse_case(lines[i], &cases[i], &error),
                   "%s: %s", lines[i], error.message);
    }
    return cases;
}
