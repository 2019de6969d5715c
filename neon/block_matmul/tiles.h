// The routines in assembly. Those for four rows share tile.inc, and those for one row row.inc.
#pragma once

#include "layout.h"

tw_tile_routine tw_tile_smlal, tw_tile_sdot, tw_tile_smmla;
tw_row_routine tw_row_smull_bytes, tw_row_sdot_bytes, tw_row_sdot8_bytes;
tw_row_routine tw_row_smull_nibbles, tw_row_sdot_nibbles, tw_row_sdot8_nibbles;

// Turns one or more granules of a panel's nibbles into bytes, excess and all.
void tw_expand_nibbles(const int8_t *from, size_t granules, int8_t *to);

_Static_assert(TW_F32 == 0 && TW_F16 == 1, "row.inc knows these numbers");
