// A kernel's working memory: its state, its packed weights or one thread's scratch. It has to be
// aligned, so no guard page can touch both ends; canary bytes cover the rest.
#pragma once

#include "arena.h"

typedef struct tw_workspace {
    tw_arena arena;
    uint8_t *data; // in the writable mapping
    size_t size;
    size_t before, after; // canary bytes
    uint8_t canary;
} tw_workspace;

// Puts it against the leading guard page, or within the alignment and `slack` of the trailing one.
void tw_workspace_place(tw_workspace *space, size_t size, bool at_start, size_t slack,
                        size_t alignment);
void tw_workspace_arm(tw_workspace *space, uint8_t canary);
// The changed canary byte nearest to the memory; null if there is none.
const uint8_t *tw_workspace_find_damage(const tw_workspace *space);
