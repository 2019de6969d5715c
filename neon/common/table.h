// Any function from bytes to bytes, as a 256-entry table that stays in 16 registers.
#pragma once

#include "map.h"

enum { TW_TABLE_SIZE = 256 };

typedef struct tw_table {
    tw_mapping map;
    uint8_t entries[TW_TABLE_SIZE];
} tw_table;

// Makes the table that maps each byte to itself. Run the function over `entries`, in place.
void tw_table_start(tw_table *table);
