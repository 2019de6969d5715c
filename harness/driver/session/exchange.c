// Sends requests in batches, and tells a kernel's fault from a broken runner or link.
#include "lengths.h"
#include "protocol/far.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

// One kernel of one request.
typedef struct call {
    size_t request, kernel;
} call;

typedef struct exchange {
    tw_session *session;
    const tw_request *requests;
    size_t count;
    tw_result_handler *handler;
    void *context;
    call next; // the first without a result
    // After a runner has vanished, calls go one at a time until one of them does it again.
    bool searching;
    char end[80]; // how it vanished
} exchange;

static void skip_finished_requests(const exchange *self, call *at) {
    while (at->request < self->count && at->kernel == self->requests[at->request].kernel_count) {
        *at = (call){at->request + 1, 0};
    }
}

static uint32_t kernel_at(const exchange *self, call at) {
    return self->requests[at.request].kernels[at.kernel];
}

// How a call is made.
typedef struct route {
    tw_length lengths[TW_VECTOR_MODES];
    tw_core core;
    const char *refusal; // if it is not made at all
} route;

static route route_of(const exchange *self, call at) {
    const tw_session *session = self->session;
    const tw_session_kernel *kernel = &session->kernels[kernel_at(self, at)];
    route way = {0};
    memcpy(way.lengths, self->requests[at.request].placement.lengths, sizeof way.lengths);
    tw_fit_lengths(kernel, way.lengths);
    way.core = tw_core_for(session, kernel, way.lengths[TW_SVE]);
    for (tw_vector_mode mode = 0; mode < TW_VECTOR_MODES; mode++) {
        if (way.lengths[mode] != TW_DEFAULT_LENGTH &&
            (session->lengths[mode] >> way.lengths[mode] & 1) == 0) {
            way.refusal = "the runner or its CPU lacks this vector length";
        }
    }
    if (!tw_fits_memory(&self->requests[at.request].problem, session->hello.memory)) {
        way.refusal = session->too_large;
    }
    if (session->hang_limit > 0 && kernel->hangs >= session->hang_limit) {
        way.refusal = "set aside after hanging";
    }
    return way;
}

static bool can_join(const exchange *self, call at, const route *first) {
    const route way = route_of(self, at);
    return way.refusal == NULL && tw_same_core(way.core, self->session->core) &&
           memcmp(way.lengths, first->lengths, sizeof way.lengths) == 0;
}

// An emulator's mistake must never become a finding against a kernel.
static bool check_emulator(const exchange *self, tw_error *error) {
    for (size_t index = 0; index < self->count; index++) {
        const tw_request *request = &self->requests[index];
        for (size_t i = 0; i < request->kernel_count; i++) {
            const tw_session_kernel *kernel = &self->session->kernels[request->kernels[i]];
            if (request->action != TW_ACTION_PROBE && tw_is_misemulated(self->session, kernel)) {
                return TW_FAIL(error,
                               "the emulator computes SME's SMOPA wrongly, so it cannot check %s: "
                               "use " TW_QEMU_REMEDY
                               ", or name one of release 10 or later with --qemu PATH",
                               kernel->info->name);
            }
        }
    }
    return true;
}

static bool deliver(exchange *self, const tw_result *result, tw_error *error) {
    const size_t request = self->next.request;
    self->next.kernel++;
    skip_finished_requests(self, &self->next);
    return self->handler(self->context, request, result, error);
}

// Encodes the calls from `next` on, as far as they are for the same process, and returns how many.
static size_t encode_batch(exchange *self) {
    size_t calls = 0;
    self->session->requests.length = 0;
    for (call at = self->next; at.request < self->count; skip_finished_requests(self, &at)) {
        tw_request part = self->requests[at.request];
        const size_t first = at.kernel;
        const route way = route_of(self, at);
        while (at.kernel < part.kernel_count && can_join(self, at, &way) &&
               (calls == 0 || !self->searching)) {
            at.kernel++;
            calls++;
        }
        if (at.kernel == first) {
            break;
        }
        part.kernels += first;
        part.kernel_count = at.kernel - first;
        for (tw_vector_mode mode = 0; mode < TW_VECTOR_MODES; mode++) { // 0.1.0 knows no such key
            part.placement.lengths[mode] =
                self->session->hello.has_survey ? way.lengths[mode] : TW_DEFAULT_LENGTH;
        }
        tw_put_request(&self->session->requests, &part);
        if (tw_is_on_a_board(self->session)) { // it would lose what arrives while it is busy
            break;
        }
    }
    return calls;
}

static bool handle_loss(exchange *self, tw_error *error) {
    tw_session *session = self->session;
    const int status = tw_process_stop(&session->process, true);
    tw_describe_end(status, self->end, sizeof self->end);
    const bool in_mid_reply = session->received.length > 0;
    // Behind a command, the link or the machine may have failed just as well as the kernel.
    if (strcmp(session->start.cpu, "exec") == 0) {
        return TW_FAIL(error, "lost the runner%s: its command %s",
                       in_mid_reply ? " in mid-reply" : "", self->end);
    }
    const bool own_error = WIFEXITED(status) && WEXITSTATUS(status) == 2;
    const bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    if (in_mid_reply || own_error || killed) {
        return TW_FAIL(error, "the runner %s%s", self->end, in_mid_reply ? " in mid-reply" : "");
    }
    self->searching = !self->searching;
    if (self->searching) {
        return true;
    }
    tw_result result = {.kernel = kernel_at(self, self->next)};
    tw_result_fail(&result, TW_KIND_CRASH, "the kernel took the runner down: it %s", self->end);
    return deliver(self, &result, error);
}

// Delivers the whole results that have arrived, counting `calls` down.
static bool take_results(exchange *self, size_t *calls, tw_error *error) {
    tw_session *session = self->session;
    tw_span rest = {session->received.data, session->received.length};
    tw_span records;
    tw_frame_state state = TW_FRAME_PARTIAL;
    while (*calls > 0 &&
           (state = tw_take_frame(&rest, TW_FRAME_RESULT, &records)) == TW_FRAME_WHOLE) {
        tw_result result;
        if (!tw_read_result(records, &result) || result.kernel != kernel_at(self, self->next)) {
            state = TW_FRAME_BAD;
            break;
        }
        if (!deliver(self, &result, error)) {
            return false;
        }
        *calls = result.runner_exits ? 0 : *calls - 1;
        if (result.runner_exits) {
            self->searching = false;
            tw_process_stop(&session->process, true);
        }
    }
    tw_bytes_drop_front(&session->received, session->received.length - rest.length);
    return state != TW_FRAME_BAD ||
           TW_FAIL(error, "the runner sent something that is not a result: another program shares "
                          "its output, or a kernel has corrupted its memory");
}

// The runner reports a hang itself, after at most four times the timeout. But it counts ticks, and
// loses most of them on a crowded machine. So the wait goes on while a runner that is not behind a
// command gets some of a core, and has not yet had enough to see a hang by its CPU time.
static tw_traffic await_reply(tw_session *session, tw_span *unsent, double timeout,
                              double *waited) {
    const double patience = 4 * timeout + 5;
    const double start = tw_process_cpu_seconds(&session->process);
    for (;;) {
        *waited += patience;
        const tw_traffic traffic =
            tw_process_pump(&session->process, unsent, &session->received, patience);
        if (traffic != TW_SILENT || strcmp(session->start.cpu, "exec") == 0) {
            return traffic;
        }
        const double used = tw_process_cpu_seconds(&session->process) - start;
        if (used < *waited / 100 || used > 2 * timeout + 1) {
            return traffic;
        }
    }
}

static bool run_batch(exchange *self, tw_error *error) {
    tw_session *session = self->session;
    if (!tw_session_connect(session, error)) {
        return false;
    }
    size_t calls = encode_batch(self);
    tw_span unsent = {session->requests.data, session->requests.length};
    while (calls > 0) {
        double waited = 0;
        switch (
            await_reply(session, &unsent, self->requests[self->next.request].timeout, &waited)) {
        case TW_CLOSED:
            return handle_loss(self, error);
        case TW_SILENT:
            return TW_FAIL(error, "the runner has been silent for %.3g s", waited);
        case TW_INTERRUPTED:
            return TW_FAIL(error, "interrupted");
        default:
            if (!take_results(self, &calls, error)) {
                return false;
            }
        }
    }
    return true;
}

bool tw_session_exchange(tw_session *session, const tw_request *requests, size_t count,
                         tw_result_handler *handler, void *context, tw_error *error) {
    exchange self = {.session = session,
                     .requests = requests,
                     .count = count,
                     .handler = handler,
                     .context = context};
    skip_finished_requests(&self, &self.next);
    bool ok = check_emulator(&self, error);
    while (ok && self.next.request < count) {
        const route way = route_of(&self, self.next);
        if (way.refusal != NULL) {
            tw_result result = {.kernel = kernel_at(&self, self.next)};
            tw_result_skip(&result, way.refusal);
            ok = deliver(&self, &result, error);
        } else {
            tw_session_switch(session, way.core);
            ok = run_batch(&self, error);
            session->unused = false;
        }
    }
    if (ok && self.searching) {
        ok = TW_FAIL(error,
                     "the runner %s, and no single case does that again: a kernel may be "
                     "corrupting its memory",
                     self.end);
    }
    if (!ok) {
        tw_process_stop(&session->process, false);
    }
    return ok;
}
