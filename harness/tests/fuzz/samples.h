// Small cases, for the targets whose input is applied to a case.
#pragma once

#include "cases/case.h"

// The files in corpus/replies answer these, in this order.
enum { TW_SAMPLE_COUNT = 6 };
const tw_case *tw_sample_cases(void);
