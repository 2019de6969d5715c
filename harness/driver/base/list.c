#include "list.h"

#include "memory.h"
#include "record.h"

#include <stdlib.h>
#include <string.h>

void *tw_list_add(tw_list *list, void *item) {
    list->items = tw_resize((void *)list->items, list->count + 1, sizeof item);
    return list->items[list->count++] = item;
}

void tw_list_remove(tw_list *list, const void *item) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i] != item) {
            list->items[kept++] = list->items[i];
        }
    }
    list->count = kept;
}

void tw_list_sort(tw_list *list, int (*compare)(const void *a, const void *b)) {
    for (size_t i = 1; i < list->count; i++) {
        void *item = list->items[i];
        size_t place = i;
        for (; place > 0 && compare(item, list->items[place - 1]) < 0; place--) {
            list->items[place] = list->items[place - 1];
        }
        list->items[place] = item;
    }
}

void tw_strings_add(tw_strings *strings, const char *string) {
    tw_list_add(&strings->any, tw_copy_text(string));
}

void tw_strings_add_unique(tw_strings *strings, const char *string) {
    char *copy = tw_copy_text(string);
    if (!tw_strings_have(strings, copy)) {
        tw_strings_add(strings, copy);
    }
    free(copy);
}

void tw_strings_add_lines(tw_strings *strings, const char *text) {
    char *lines = tw_duplicate_string(text);
    char *rest = NULL;
    for (char *line = strtok_r(lines, "\n", &rest); line != NULL;
         line = strtok_r(NULL, "\n", &rest)) {
        tw_strings_add(strings, line);
    }
    free(lines);
}

bool tw_strings_have(const tw_strings *strings, const char *string) {
    for (size_t i = 0; i < strings->count; i++) {
        if (strcmp(strings->items[i], string) == 0) {
            return true;
        }
    }
    return false;
}

void tw_strings_join(tw_text *out, const tw_strings *strings, const char *separator) {
    for (size_t i = 0; i < strings->count; i++) {
        tw_text_add(out, "%s%s", i > 0 ? separator : "", strings->items[i]);
    }
}

void tw_strings_free(tw_strings *strings) {
    for (size_t i = 0; i < strings->count; i++) {
        free(strings->any.items[i]);
    }
    free((void *)strings->items);
    *strings = (tw_strings){0};
}

char *tw_copy_text(const char *string) {
    char *copy = string != NULL ? tw_duplicate_string(string) : NULL;
    if (copy != NULL && !tw_is_utf8(copy)) {
        for (char *c = copy; *c != '\0'; c++) {
            *c = (unsigned char)*c < 0x80 ? *c : '?';
        }
    }
    return copy;
}

void tw_set_string(const char **owned, const char *string) {
    const char *copy = tw_copy_text(string);
    free((void *)*owned);
    *owned = copy;
}

bool tw_same_string(const char *a, const char *b) {
    return a == b || (a != NULL && b != NULL && strcmp(a, b) == 0);
}
