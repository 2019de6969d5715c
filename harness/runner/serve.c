// The runner's main loop: reads requests, and writes results.
#include "check.h"
#include "lengths.h"
#include "os.h"
#include "protocol/hello.h"

#include <stdio.h>
#include <stdlib.h>
#include <twincheck/runner.h>

typedef struct server {
    const tw_kernel *const *kernels;
    size_t kernel_count;
    const tw_op **ops; // of the kernels, each once; ended by a null
    tw_bytes received, results;
    tw_fixture fixture;
} server;

static void flush(server *self) {
    tw_link_send(self->results.data, self->results.length);
    self->results.length = 0;
    if (tw_this_system.batch_size == 0) {
        tw_bytes_free(&self->results);
    }
}

// What the first frame still lacks, or else its header.
static size_t missing_bytes(const tw_bytes *received) {
    tw_frame_header header = {0};
    if (received->length >= sizeof header) {
        memcpy(&header, received->data, sizeof header);
    }
    return sizeof header + header.length - received->length;
}

static bool receive(server *self) {
    const size_t batch = tw_this_system.batch_size;
    if (batch == 0 && self->received.length == 0) {
        tw_bytes_free(&self->received);
    }
    const size_t most = batch > 0 ? batch : missing_bytes(&self->received);
    const size_t count = tw_link_receive(tw_bytes_reserve(&self->received, most), most);
    self->received.length += count;
    return count > 0;
}

static bool answer(server *self, tw_span records) {
    tw_request request;
    const tw_status status = tw_read_request(records, self->ops, &request);
    if (status.code == TW_INVALID) {
        return false;
    }
    for (size_t i = 0; i < request.kernel_count; i++) {
        tw_result result;
        tw_start_result(&result, request.kernels[i]);
        if (result.kernel >= self->kernel_count) {
            return false;
        }
        if (tw_failed(status)) {
            tw_result_skip(&result, status.reason);
        } else {
            tw_check_kernel(&self->fixture, self->kernels[result.kernel], &request, &result);
        }
        tw_put_result(&self->results, &result);
        // Results wait for company, but never so long that the driver takes it for silence.
        if (result.runner_exits || self->results.length >= tw_this_system.batch_size ||
            tw_watch_ticked()) {
            flush(self);
        }
        if (result.runner_exits) {
            _Exit(1);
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
    tw_fixture_trim(&self->fixture);
    return state == TW_FRAME_PARTIAL;
}

// False if two ops share a name, by which the driver would ask for either.
static bool list_ops(server *self) {
    static tw_bytes room;
    const size_t size = (self->kernel_count + 1) * sizeof(const tw_op *);
    self->ops = memset(tw_bytes_reserve(&room, size), 0, size);
    for (size_t i = 0; i < self->kernel_count; i++) {
        const tw_op *op = self->kernels[i]->op;
        const tw_op **place = self->ops;
        while (*place != NULL && *place != op && strcmp((*place)->name, op->name) != 0) {
            place++;
        }
        if (*place != NULL && *place != op) {
            fprintf(stderr,
                    "twincheck-runner: two ops are named %s; if a header defines it as static, "
                    "keep its kernels in one file\n",
                    op->name);
            return false;
        }
        *place = op;
    }
    return true;
}

static bool table_is_sound(const tw_kernel *const kernels[], size_t count) {
    for (size_t i = 0; i < count; i++) {
        const tw_kernel *kernel = kernels[i];
        if (kernel == NULL || kernel->name == NULL || kernel->op == NULL ||
            kernel->op->name == NULL || kernel->run == NULL) {
            fprintf(stderr, "twincheck-runner: kernel %lu needs a name, an op and run\n",
                    (unsigned long)i);
            return false;
        }
        if (kernel->alignment > TW_MAX_ALIGNMENT ||
            (kernel->alignment & (kernel->alignment - 1)) != 0) {
            fprintf(stderr,
                    "twincheck-runner: the alignment of %s must be a power of two up to %d\n",
                    kernel->name, TW_MAX_ALIGNMENT);
            return false;
        }
    }
    return true;
}

static bool needs_sme(const tw_kernel *const kernels[], size_t count) {
    uint32_t features = 0;
    for (size_t i = 0; i < count; i++) {
        features |= kernels[i]->features;
    }
    return (features & TW_CPU_ANY_SME) != 0;
}

int tw_runner_main(int argc, char **argv, const tw_kernel *const kernels[], size_t count) {
    if (argc > 1 || tw_link_is_terminal()) {
        fprintf(stderr,
                "This program holds %lu kernels. It takes no arguments and needs a link without a "
                "terminal.\nCheck them with: twincheck run --runner %s\n",
                (unsigned long)count, argv[0]);
        return 2;
    }
    static server self;
    self.kernels = kernels;
    self.kernel_count = count;
    if (!table_is_sound(kernels, count) || !list_ops(&self)) {
        return 2;
    }
    if (!tw_link_open()) {
        perror("twincheck-runner: standard streams");
        return 2;
    }
    tw_traps_install();
    const tw_vector_survey survey = tw_survey_vectors(needs_sme(kernels, count));
    tw_put_hello(&self.results, kernels, count, &survey, tw_memory_for_tensors());
    flush(&self);
    while (receive(&self)) {
        if (!answer_all(&self)) {
            fputs("twincheck-runner: a damaged request\n", stderr);
            return 2;
        }
    }
    return 0;
}
