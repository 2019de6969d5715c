#include "memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void tw_out_of_memory(void) {
    fputs("twincheck: out of memory\n", stderr);
    _exit(2);
}

static void *checked(void *memory) {
    if (memory == NULL) {
        tw_out_of_memory();
    }
    return memory;
}

void *tw_allocate(size_t count, size_t size) {
    return checked(calloc(count > 0 ? count : 1, size > 0 ? size : 1));
}

void *tw_resize(void *memory, size_t count, size_t size) {
    return checked(reallocarray(memory, count > 0 ? count : 1, size > 0 ? size : 1));
}

void *tw_duplicate(const void *memory, size_t size) {
    return memory != NULL ? memcpy(tw_resize(NULL, size, 1), memory, size) : NULL;
}

char *tw_duplicate_string(const char *string) {
    return checked(strdup(string));
}

void *tw_make_room(void *items, size_t count, size_t size) {
    return (count & (count - 1)) == 0 ? tw_resize(items, 2 * count, size) : items;
}
