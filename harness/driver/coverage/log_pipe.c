#include "log_pipe.h"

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

struct tw_log_pipe {
    char *folder;
    tw_text path;
    int pipe;
    pthread_t reader;
    atomic_bool closing;

    pthread_mutex_t lock; // over the rest
    tw_log_handler *handler;
    void *context;
    bool fed;
    size_t length; // of the unfinished line in the buffer
    char buffer[PIPE_SIZE];
};

// Takes up to a pipeful, which is all that was written before the call.
static void read_lines(tw_log_pipe *log_pipe) {
    ssize_t count = 0;
    for (size_t taken = 0; taken < PIPE_SIZE; taken += (size_t)count) {
        count = read(log_pipe->pipe, log_pipe->buffer + log_pipe->length,
                     sizeof log_pipe->buffer - log_pipe->length);
        if (count <= 0) {
            return;
        }
        log_pipe->fed = true;
        char *line = log_pipe->buffer;
        const char *end = log_pipe->buffer + log_pipe->length + count;
        for (char *last = NULL; (last = memchr(line, '\n', (size_t)(end - line))) != NULL;) {
            *last = '\0';
            log_pipe->handler(log_pipe->context, line);
            line = last + 1;
        }
        // A line that fills the buffer is none of ours.
        log_pipe->length = (size_t)(end - line) % sizeof log_pipe->buffer;
        memmove(log_pipe->buffer, line, log_pipe->length);
    }
}

// QEMU writes each line on its own. A reader that waited on the pipe would be woken for each.
static void *keep_reading(void *context) {
    tw_log_pipe *log_pipe = context;
    while (!log_pipe->closing) {
        tw_log_pipe_pause(log_pipe);
        tw_log_pipe_resume(log_pipe);
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    }
    return NULL;
}

static bool start_reader(tw_log_pipe *log_pipe) {
    // Signals are for the thread that waits on the runner.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    errno = pthread_create(&log_pipe->reader, NULL, keep_reading, log_pipe);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return errno == 0;
}

static bool open_pipe(tw_log_pipe *log_pipe) {
    tw_text_add(&log_pipe->path, "%s/trace", log_pipe->folder);
    if (mkfifo(tw_log_pipe_path(log_pipe), S_IRUSR | S_IWUSR) != 0) {
        return false;
    }
    log_pipe->pipe = open(tw_log_pipe_path(log_pipe), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    fcntl(log_pipe->pipe, F_SETPIPE_SZ, PIPE_SIZE); // a smaller pipe is only slower
    return log_pipe->pipe >= 0;
}

static void dispose(tw_log_pipe *log_pipe) {
    if (log_pipe->pipe >= 0) {
        close(log_pipe->pipe);
    }
    unlink(tw_log_pipe_path(log_pipe));
    rmdir(log_pipe->folder);
    free(log_pipe->folder);
    tw_text_free(&log_pipe->path);
    pthread_mutex_destroy(&log_pipe->lock);
    free(log_pipe);
}

tw_log_pipe *tw_log_pipe_open(tw_log_handler *handler, void *context, tw_error *error) {
    char *folder = tw_make_temporary_folder("trace", error);
    if (folder == NULL) {
        return NULL;
    }
    tw_log_pipe *log_pipe = tw_allocate(1, sizeof *log_pipe);
    log_pipe->folder = folder;
    log_pipe->pipe = -1;
    log_pipe->handler = handler;
    log_pipe->context = context;
    pthread_mutex_init(&log_pipe->lock, NULL);
    if (!open_pipe(log_pipe) || !start_reader(log_pipe)) {
        tw_error_set(error, "cannot listen on %s: %s", tw_log_pipe_path(log_pipe), strerror(errno));
        dispose(log_pipe);
        return NULL;
    }
    return log_pipe;
}

void tw_log_pipe_close(tw_log_pipe *log_pipe) {
    log_pipe->closing = true;
    pthread_join(log_pipe->reader, NULL);
    dispose(log_pipe);
}

const char *tw_log_pipe_path(const tw_log_pipe *log_pipe) {
    return tw_text_string(&log_pipe->path);
}

void tw_log_pipe_pause(tw_log_pipe *log_pipe) {
    pthread_mutex_lock(&log_pipe->lock);
    read_lines(log_pipe);
}

void tw_log_pipe_resume(tw_log_pipe *log_pipe) {
    pthread_mutex_unlock(&log_pipe->lock);
}

bool tw_log_pipe_is_fed(tw_log_pipe *log_pipe) {
    tw_log_pipe_pause(log_pipe);
    const bool fed = log_pipe->fed;
    tw_log_pipe_resume(log_pipe);
    return fed;
}
