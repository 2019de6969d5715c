// Runs a target without libFuzzer, on the files in FOLDER/accepted and FOLDER/refused.
#include "fuzz.h"

#include "base/memory.h"
#include "base/text.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool replay_file(const char *path) {
    FILE *stream = fopen(path, "rbe");
    struct stat status;
    TW_REQUIRE(stream != NULL && fstat(fileno(stream), &status) == 0, "cannot open %s", path);
    const size_t size = (size_t)status.st_size;
    uint8_t *data = tw_allocate(size, 1);
    TW_REQUIRE(fread(data, 1, size, stream) == size, "cannot read %s", path);
    fclose(stream);
    const bool accepted = tw_fuzz(data, size);
    free(data);
    return accepted;
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static void replay_folder(const char *corpus, bool accepted) {
    const char *verdict = accepted ? "accepted" : "refused";
    tw_text path = {0};
    tw_text_add(&path, "%s/%s", corpus, verdict);
    struct dirent **entries = NULL;
    const int count = scandir(tw_text_string(&path), &entries, is_visible, alphasort);
    TW_REQUIRE(count > 0, "no files in %s", tw_text_string(&path));
    for (int i = 0; i < count; i++) {
        tw_text_clear(&path);
        tw_text_add(&path, "%s/%s/%s", corpus, verdict, entries[i]->d_name);
        fprintf(stderr, "%s\n", tw_text_string(&path));
        TW_REQUIRE(replay_file(tw_text_string(&path)) == accepted, "it was not %s", verdict);
        free(entries[i]);
    }
    free((void *)entries);
    tw_text_free(&path);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "Usage: %s FOLDER\n", argv[0]);
        return 2;
    }
    replay_folder(argv[1], true);
    replay_folder(argv[1], false);
    return 0;
}
