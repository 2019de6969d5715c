// A runner's file: its ELF header, segments and Arm attributes.
#include "fuzz.h"

#include "coverage/image.h"
#include "session/program.h"

#include <sys/mman.h>
#include <unistd.h>

bool tw_fuzz(const uint8_t *data, size_t size) {
    const int file = memfd_create("runner", MFD_CLOEXEC);
    TW_REQUIRE(file >= 0 && write(file, data, size) == (ssize_t)size, "cannot store the input");
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    tw_program program;
    tw_error error = {""};
    const bool accepted = tw_fuzz_outcome(tw_inspect_program(path, &program, &error), &error);
    tw_image *image = tw_image_open(path);
    if (image != NULL) {
        TW_REQUIRE(program.target == &tw_targets[TW_AARCH64], "coverage of another target's code");
        tw_image_is_program(image);
        tw_image_close(image);
    }
    close(file);
    return accepted;
}
