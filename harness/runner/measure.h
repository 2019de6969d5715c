// The actions behind `twincheck bench`. They check nothing: the driver has checked the case.
#pragma once

#include "stage.h"

void tw_answer_probe(tw_stage *stage);
void tw_make_traced_calls(tw_stage *stage);
void tw_time_run(tw_stage *stage);

// Whether time here says nothing about Arm hardware. In arch/.
bool tw_is_emulated(void);
