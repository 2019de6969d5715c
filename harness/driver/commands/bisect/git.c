#include "git.h"

#include "base/tool.h"

#include <string.h>

enum { MAX_ARGUMENTS = 24 };

static void quote_git(const char *command, tw_text *said, tw_error *error) {
    tw_text message = {0};
    char *rest = said->characters;
    for (const char *line = NULL; (line = strsep(&rest, "\r\n")) != NULL;) {
        if (line[0] != '\0') {
            tw_text_separate(&message, " | ");
            tw_text_add(&message, "%s", line);
        }
    }
    tw_error_set(error, "git %s: %s", command, tw_text_string(&message));
    tw_text_free(&message);
}

int tw_git_status(const char *folder, const char *const *words, tw_text *out, tw_error *error) {
    const char *arguments[MAX_ARGUMENTS] = {"git",
                                            "-c",
                                            "core.hooksPath=/dev/null",
                                            "-c",
                                            "core.fsmonitor=false",
                                            "-c",
                                            "core.quotePath=false"};
    size_t count = 0;
    while (arguments[count] != NULL) {
        count++;
    }
    for (const char *const *word = words; *word != NULL; word++) {
        arguments[count++] = *word;
    }
    tw_text dropped = {0};
    tw_text errors = {0};
    const int status = tw_run_tool(&(tw_tool){.arguments = arguments,
                                              .folder = folder,
                                              .output = out != NULL ? out : &dropped,
                                              .errors = &errors});
    if (status != 0) {
        quote_git(words[0], errors.length > 0 ? &errors : &dropped, error);
    }
    if (out != NULL && out->length > 0 && out->characters[out->length - 1] == '\n') {
        out->characters[--out->length] = '\0';
    }
    tw_text_free(&dropped);
    tw_text_free(&errors);
    return status;
}
