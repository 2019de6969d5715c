// The actions behind `twincheck bench`. They check nothing: the driver has checked the case.
#pragma once

#include "fixture.h"

void tw_answer_probe(tw_fixture *fixture);
void tw_make_traced_calls(tw_fixture *fixture);
void tw_time_run(tw_fixture *fixture);

// Whether time here says nothing about Arm hardware. In arch/.
bool tw_is_emulated(void);
