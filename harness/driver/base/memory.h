// Allocation for the driver. Running out of memory ends it with a message and status 2.
#pragma once

#include <stddef.h>

_Noreturn void tw_out_of_memory(void);

// Zeroed; never null, even for no items.
void *tw_allocate(size_t count, size_t size);
// Like realloc; new items are not zeroed.
void *tw_resize(void *memory, size_t count, size_t size);
// Room for one more, in an array that has only ever grown by this call. It doubles when it must.
void *tw_make_room(void *items, size_t count, size_t size);
// Null for null.
void *tw_duplicate(const void *memory, size_t size);
char *tw_duplicate_string(const char *string);
