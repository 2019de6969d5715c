#include "tap.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { PIPE_SIZE = 1 << 20, NAP_NANOSECONDS = 1000000 };

struct tw_tap {
    char *folder;
    tw_text path;
    int pipe;
    pthread_t reader;
    atomic_bool closing;

    pthread_mutex_t lock; // over the rest
    tw_trace *trace;
    bool fed;
    size_t length; // of the unfinished line in the buffer
    char buffer[PIPE_SIZE];
};

// Takes up to a pipeful, which is all that was written before the call.
static void read_lines(tw_tap *tap) {
    ssize_t count = 0;
    for (size_t taken = 0; taken < PIPE_SIZE; taken += (size_t)count) {
        count = read(tap->pipe, tap->buffer + tap->length, sizeof tap->buffer - tap->length);
        if (count <= 0) {
            return;
        }
        tap->fed = true;
        char *line = tap->buffer;
        const char *end = tap->buffer + tap->length + count;
        for (char *last = NULL; (last = memchr(line, '\n', (size_t)(end - line))) != NULL;) {
            *last = '\0';
            tw_trace_add_line(tap->trace, line);
            line = last + 1;
        }
        // A line that fills the buffer is none of ours.
        tap->length = (size_t)(end - line) % sizeof tap->buffer;
        memmove(tap->buffer, line, tap->length);
    }
}

// QEMU writes each line on its own. A reader that waited on the pipe would be woken for each.
static void *keep_reading(void *context) {
    tw_tap *tap = context;
    while (!tap->closing) {
        tw_tap_pause(tap);
        tw_tap_resume(tap);
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    }
    return NULL;
}

static bool start_reader(tw_tap *tap) {
    // Signals are for the thread that waits on the runner.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    errno = pthread_create(&tap->reader, NULL, keep_reading, tap);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return errno == 0;
}

static bool open_pipe(tw_tap *tap) {
    tw_text_add(&tap->path, "%s/trace", tap->folder);
    if (mkfifo(tw_tap_path(tap), S_IRUSR | S_IWUSR) != 0) {
        return false;
    }
    tap->pipe = open(tw_tap_path(tap), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    fcntl(tap->pipe, F_SETPIPE_SZ, PIPE_SIZE); // a smaller pipe is only slower
    return tap->pipe >= 0;
}

static void dispose(tw_tap *tap) {
    if (tap->pipe >= 0) {
        close(tap->pipe);
    }
    unlink(tw_tap_path(tap));
    rmdir(tap->folder);
    free(tap->folder);
    tw_text_free(&tap->path);
    tw_trace_free(tap->trace);
    pthread_mutex_destroy(&tap->lock);
    free(tap);
}

tw_tap *tw_tap_open(tw_error *error) {
    char *folder = tw_make_temporary_folder("trace", error);
    if (folder == NULL) {
        return NULL;
    }
    tw_tap *tap = tw_allocate(1, sizeof *tap);
    tap->folder = folder;
    tap->pipe = -1;
    tap->trace = tw_trace_new();
    pthread_mutex_init(&tap->lock, NULL);
    if (!open_pipe(tap) || !start_reader(tap)) {
        tw_error_set(error, "cannot listen on %s: %s", tw_tap_path(tap), strerror(errno));
        dispose(tap);
        return NULL;
    }
    return tap;
}

void tw_tap_close(tw_tap *tap) {
    tap->closing = true;
    pthread_join(tap->reader, NULL);
    dispose(tap);
}

const char *tw_tap_path(const tw_tap *tap) {
    return tw_text_string(&tap->path);
}

tw_trace *tw_tap_pause(tw_tap *tap) {
    pthread_mutex_lock(&tap->lock);
    read_lines(tap);
    return tap->trace;
}

void tw_tap_resume(tw_tap *tap) {
    pthread_mutex_unlock(&tap->lock);
}

bool tw_tap_is_fed(tw_tap *tap) {
    tw_tap_pause(tap);
    const bool fed = tap->fed;
    tw_tap_resume(tap);
    return fed;
}
