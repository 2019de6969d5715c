// Makes a case from another, knowing nothing of the op but its description.
#pragma once

#include "compares.h"
#include "protocol/random.h"
#include "sizes.h"

typedef struct tw_variant {
    tw_case c;
    tw_pins pins;
} tw_variant;

// Both give a finished case with seeded data, to be freed; or false, and then nothing to free.

// Puts the decision's constants, or numbers near them, into sizes that it picks at random.
bool tw_aim(const tw_variant *parent, const tw_decision *decision, tw_random *random,
            tw_variant *child);
// Changes one thing or several. Types, quantization, data and placement come from the donor, a
// case of the same op, so that they stay such as the op's generator draws.
bool tw_vary(const tw_variant *parent, const tw_case *donor, tw_random *random, tw_variant *child);
