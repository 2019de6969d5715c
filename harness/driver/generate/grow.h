// Turns a case of any op into a layer, knowing the op only by its description.
#pragma once

#include <twincheck/generator.h>

// Lengthens the inputs' axes together, for as long as the case stays valid and within the work
// that the layer may have.
void tw_grow_into_layer(tw_draw *draw);
