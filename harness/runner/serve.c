// The runner's main loop: reads requests, and writes results.
#include "check.h"
#include "protocol/hello.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <twincheck/runner.h>
#include <unistd.h>

enum { READ_SIZE = 1 << 18, FLUSH_SIZE = 1 << 18 };

typedef struct server {
    const tw_kernel *const *kernels;
    size_t kernel_count;
    int input, output;
    tw_bytes received, results;
    tw_stage stage;
} server;

static void flush(server *self) {
    for (size_t sent = 0; sent < self->results.length;) {
        const ssize_t count =
            write(self->output, self->results.data + sent, self->results.length - sent);
        if (count < 0 && errno != EINTR) {
            _exit(2); // the driver is gone
        }
        sent += count > 0 ? (size_t)count : 0;
    }
    self->results.length = 0;
}

static bool receive(server *self) {
    uint8_t *room = tw_bytes_reserve(&self->received, READ_SIZE);
    ssize_t count = 0;
    do {
        count = read(self->input, room, READ_SIZE);
    } while (count < 0 && errno == EINTR);
    self->received.length += count > 0 ? (size_t)count : 0;
    return count > 0;
}

static bool answer(server *self, tw_span records) {
    tw_request request;
    const tw_status status = tw_read_request(records, &request);
    if (status.code == TW_INVALID) {
        return false;
    }
    for (size_t i = 0; i < request.kernel_count; i++) {
        tw_result result = {.kernel = request.kernels[i]};
        if (result.kernel >= self->kernel_count) {
            return false;
        }
        if (tw_failed(status)) {
            tw_result_skip(&result, status.reason);
        } else {
            tw_check_kernel(&self->stage, self->kernels[result.kernel], &request, &result);
        }
        tw_put_result(&self->results, &result);
        // Results wait for company, but never so long that the driver takes it for silence.
        if (result.runner_exits || self->results.length >= FLUSH_SIZE || tw_watch_ticked()) {
            flush(self);
        }
        if (result.runner_exits) {
            _exit(1);
        }
    }
    return true;
}

static bool answer_all(server *self) {
    tw_span rest = {self->received.data, self->received.length};
    tw_span records;
    tw_frame_state state = TW_FRAME_WHOLE;
    while ((state = tw_take_frame(&rest, TW_FRAME_REQUEST, &records)) == TW_FRAME_WHOLE) {
        if (!answer(self, records)) {
            return false;
        }
    }
    tw_bytes_drop_front(&self->received, self->received.length - rest.length);
    flush(self);
    tw_stage_trim(&self->stage);
    return state == TW_FRAME_PARTIAL;
}

// Moves the protocol to private descriptors, out of reach of a kernel's printf or getchar.
static bool claim_streams(server *self) {
    self->input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    self->output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return self->input >= 0 && self->output >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0 &&
           (nothing < 0 || dup2(nothing, STDIN_FILENO) >= 0);
}

static bool table_is_sound(const tw_kernel *const kernels[], size_t count) {
    for (size_t i = 0; i < count; i++) {
        const tw_kernel *kernel = kernels[i];
        if (kernel == NULL || kernel->name == NULL || kernel->op == NULL || kernel->run == NULL) {
            fprintf(stderr, "twincheck-runner: kernel %zu needs a name, an op and run\n", i);
            return false;
        }
    }
    return true;
}

int tw_runner_main(int argc, char **argv, const tw_kernel *const kernels[], size_t count) {
    if (argc > 1 || isatty(STDIN_FILENO)) {
        fprintf(stderr,
                "This program holds %zu kernels. It takes no arguments and needs a link without a "
                "terminal.\nCheck them with: twincheck run --runner %s\n",
                count, argv[0]);
        return 2;
    }
    static server self;
    self.kernels = kernels;
    self.kernel_count = count;
    if (!table_is_sound(kernels, count)) {
        return 2;
    }
    if (!claim_streams(&self)) {
        perror("twincheck-runner: standard streams");
        return 2;
    }
    tw_traps_install();
    tw_put_hello(&self.results, kernels, count);
    flush(&self);
    while (receive(&self)) {
        if (!answer_all(&self)) {
            fputs("twincheck-runner: a damaged request\n", stderr);
            return 2;
        }
    }
    return 0;
}
