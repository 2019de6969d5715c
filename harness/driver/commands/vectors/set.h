// Writes a set of vectors so that no failure leaves one that looks whole and is not.
//
// A set is a folder of entries, each a file or a folder of files, and their SHA256SUMS. An entry is
// written in a hidden staging folder and then renamed into place. The staging folder also
// remembers which entries are done, so memory does not grow with the set. From before the first
// entry until after SHA256SUMS, a file in plain sight says that the set is unfinished: a hidden one
// would be lost to a shell's `*` or a CI server's upload.
#pragma once

#include "base/text.h"
#include "files.h"
#include "sums.h"

#define TW_STAGING_FOLDER ".twincheck-partial"
#define TW_UNFINISHED_FILE "twincheck-unfinished.txt"

typedef struct tw_set {
    const char *folder;
    bool force;
    int lock;            // the folder, open
    tw_path staging;     // empty until it is ours
    FILE *sums;          // of the entries done so far
    bool was_unfinished; // before this run
    bool is_unfinished;  // likewise, or this run has changed it and not yet listed it
    // The entry being written.
    tw_path entry;
    tw_text files; // each name ends in a NUL
} tw_set;

// Whether a writer has begun there, and not ended. 0.1.0 left only its staging folder to show it.
bool tw_set_is_unfinished(const char *folder);

// Without `force`, refuses a folder that has a set, finished or not. Call tw_set_close whatever the
// result.
bool tw_set_open(tw_set *set, const char *folder, bool force, tw_error *error);

// Whether this run has already written the entry.
bool tw_set_has(const tw_set *set, const char *entry);
// Without `force`, refuses an entry that exists.
bool tw_set_begin(tw_set *set, const char *entry, tw_error *error);

// Failures of the stream itself need not be reported.
typedef bool tw_file_writer(FILE *stream, const void *context, tw_error *error);

// Adds a file to the entry; with a null name, the file is the entry. In a folder, the file that
// makes it look whole must come last.
bool tw_set_add(tw_set *set, const char *name, tw_file_writer *writer, const void *context,
                tw_error *error);
// Moves the entry into place. Other files in an existing folder stay.
bool tw_set_commit(tw_set *set, tw_error *error);

// Lists what is left of an earlier SHA256SUMS, then the files of this run.
bool tw_set_list(const tw_set *set, tw_sum_handler *handler, void *context, tw_error *error);
// Writes SHA256SUMS.
bool tw_set_finish(tw_set *set, tw_error *error);
void tw_set_close(tw_set *set);
