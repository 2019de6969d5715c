#include "session.h"

#include "agreement.h"
#include "base/memory.h"
#include "cases/opt_in.h"
#include "lengths.h"
#include "libraries.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A login banner or a library's chatter may come before the hello, but not without end.
enum { LONGEST_BANNER = 1 << 20, LONGEST_HELLO = 1 << 24 };

static bool explain_no_hello(tw_session *session, tw_traffic traffic, double patience,
                             tw_error *error) {
    char end[80];
    tw_describe_end(tw_process_stop(&session->process, traffic == TW_CLOSED), end, sizeof end);
    const tw_bytes *received = &session->received;
    if (traffic == TW_INTERRUPTED) {
        return TW_FAIL(error, "interrupted");
    }
    if (received->length > 0 && memmem(received->data, received->length, "TWCK\r\r\n", 7) != NULL) {
        return TW_FAIL(error, "the link to the runner changes line endings: it must not use a "
                              "terminal (ssh -T, adb shell -T)");
    }
    if (traffic == TW_SILENT) {
        return TW_FAIL(error, "the runner said no hello within %.3g s", patience);
    }
    if (traffic == TW_RECEIVED) {
        return TW_FAIL(error, "the runner keeps talking, but not twincheck's protocol");
    }
    if (tw_explain_missing_libraries(&session->start, error)) {
        return false;
    }
    const tw_launch *launch = &session->launch;
    if (!session->start.emulated || (launch->cpu == NULL && launch->qemu == NULL)) {
        return TW_FAIL(error, "the runner %s before its hello", end);
    }
    const tw_target *target = session->start.target;
    return TW_FAIL(error,
                   "the runner %s before its hello, with %s %s; it is for %s, which runs "
                   "under %s -cpu %s",
                   end, launch->cpu != NULL ? "--cpu" : "--qemu",
                   launch->cpu != NULL ? launch->cpu : launch->qemu, target->name, target->emulator,
                   target->cpu);
}

static bool await_hello(tw_session *session, tw_span *records, tw_error *error) {
    const double patience = session->launch.timeout > 0 ? fmax(session->launch.timeout, 5) : 20;
    tw_bytes *received = &session->received;
    received->length = 0;
    for (;;) {
        const tw_traffic traffic =
            tw_process_pump(&session->process, &(tw_span){0}, received, patience);
        if (traffic != TW_RECEIVED) {
            return explain_no_hello(session, traffic, patience, error);
        }
        const uint8_t *magic = memmem(received->data, received->length, TW_FRAME_MAGIC, 8);
        tw_frame_state state = TW_FRAME_PARTIAL;
        if (magic != NULL) {
            tw_bytes_drop_front(received, (size_t)(magic - received->data));
            state = tw_take_frame(&(tw_span){received->data, received->length}, TW_FRAME_HELLO,
                                  records);
        }
        if (state == TW_FRAME_WHOLE) {
            return true;
        }
        if (state == TW_FRAME_BAD ||
            received->length > (magic != NULL ? LONGEST_HELLO : LONGEST_BANNER)) {
            return explain_no_hello(session, traffic, patience, error);
        }
    }
}

// Takes the records about the CPU off the front of a hello, and returns its features.
static uint32_t skip_to_kernels(tw_span *records) {
    uint32_t features = 0;
    tw_record record;
    for (tw_span rest = *records; tw_take_record(&rest, &record) && record.tag != TW_TAG_KERNEL;
         *records = rest) {
        if (record.tag == TW_TAG_FEATURES) {
            tw_record_struct(&record, &features, sizeof features);
        }
    }
    return features;
}

static bool is_same_runner(tw_session *session, tw_span records) {
    tw_span first = {session->greeting.data, session->greeting.length};
    const uint32_t first_features = skip_to_kernels(&first);
    session->core_features = skip_to_kernels(&records);
    const bool is_other_core = session->core.lacks_fa64 || session->core.length == TW_NO_SVE;
    return (is_other_core || session->core_features == first_features) &&
           first.length == records.length && memcmp(first.data, records.data, first.length) == 0;
}

// The session that last had a board.
static tw_session *board_holder;

bool tw_is_on_a_board(const tw_session *session) {
    const tw_target *target = session->start.target;
    return target != NULL && target->board != NULL && strcmp(session->start.cpu, "exec") == 0;
}

static void take_board(tw_session *session) {
    if (board_holder != NULL && tw_same_string(board_holder->launch.exec, session->launch.exec) &&
        tw_same_string(board_holder->launch.runner, session->launch.runner)) {
        tw_process_stop(&board_holder->process, true);
        board_holder = session;
    }
}

bool tw_session_connect(tw_session *session, tw_error *error) {
    if (session->process.id != 0) {
        return true;
    }
    tw_span records = {0};
    tw_watch_detach(session->watch);
    take_board(session);
    if (!tw_process_start(&session->process, session->start.arguments, error) ||
        !await_hello(session, &records, error) ||
        !tw_watch_attach(session->watch, session->process.id, error)) {
        return false;
    }
    session->process.ignores_end_of_input = board_holder == session;
    if (!tw_session_has_parked(session)) { // processes that live side by side share one
        tw_history_start_process(&session->history);
    }
    tw_bytes *greeting = &session->greeting;
    if (greeting->data == NULL) {
        memcpy(tw_bytes_reserve(greeting, records.length), records.data, records.length);
        greeting->length = records.length;
    }
    const bool same = is_same_runner(session, records);
    tw_bytes_drop_front(&session->received, sizeof(tw_frame_header) + records.length);
    return same || TW_FAIL(error, "the runner has changed since the run began");
}

uint32_t tw_unknown_features(const tw_kernel_info *info) {
    uint32_t unknown = info->features;
    for (size_t bit = 0; tw_cpu_feature_names[bit] != NULL; bit++) {
        unknown &= ~(1U << bit);
    }
    return unknown;
}

static bool read_constraints(tw_session_kernel *kernel, tw_error *error) {
    const tw_kernel_info *info = kernel->info;
    if (!tw_check_also(kernel->op, info->also, error)) {
        return TW_FAIL_IN(error, "the `also` of kernel '%s'", info->name);
    }
    char *where = tw_where_in_full(kernel->op, info->where, info->also);
    const bool ok = tw_where_add(&kernel->where, kernel->op, where, error);
    free(where);
    return ok || TW_FAIL_IN(error, "the `where` of kernel '%s'", info->name);
}

static bool adopt_kernel(tw_session *session, size_t index, tw_error *error) {
    const tw_kernel_info *info = &session->hello.kernels[index];
    tw_session_kernel *kernel = &session->kernels[index];
    kernel->info = info;
    kernel->op = tw_op_named(info->op_name);
    kernel->chosen = true;
    kernel->runnable = kernel->op != NULL && tw_unknown_features(info) == 0 &&
                       (info->features & ~session->hello.features) == 0;
    bool is_first_of_op = kernel->op != NULL;
    for (size_t i = 0; i < index; i++) {
        is_first_of_op = is_first_of_op && session->kernels[i].op != kernel->op;
        if (strcmp(session->hello.kernels[i].name, info->name) == 0) {
            return TW_FAIL(error, "the runner has two kernels named '%s'", info->name);
        }
    }
    if (is_first_of_op && !tw_check_agreement(kernel->op, info->description, error)) {
        return false;
    }
    return kernel->op == NULL || read_constraints(kernel, error);
}

static bool plan_watched_start(tw_session *session, tw_error *error) {
    tw_launch launch = session->launch;
    session->launch.coverage = NULL;
    session->watch = tw_watch_open(launch.coverage, error);
    if (session->watch == NULL) {
        return false;
    }
    launch.qemu_arguments = tw_watch_arguments(session->watch);
    if (!tw_plan_start(&launch, &session->start, error)) {
        return false;
    }
    if (tw_is_32_bit(session->start.target)) {
        return TW_FAIL(error,
                       "coverage and exploring read only aarch64 code, and the runner is for %s",
                       session->start.target->name);
    }
#ifdef __aarch64__
    session->launch.cpu = session->start.cpu; // or a failure would be replayed natively
#endif
    return session->start.emulated ||
           TW_FAIL(error,
                   "coverage is not available behind %s: it needs a QEMU that twincheck "
                   "starts itself",
                   launch.exec != NULL ? "--exec" : "a script");
}

// The runner has the last word, since behind a command nothing else can tell.
static bool adopt_target(tw_session *session, tw_error *error) {
    const char *name = session->hello.target;
    const tw_target *target = name[0] != '\0' ? tw_target_named(name, error) : tw_targets;
    const tw_target *expected =
        session->start.target != NULL ? session->start.target : session->launch.target;
    if (target == NULL) {
        return TW_FAIL_IN(error, "the runner is for the target '%s'", name);
    }
    if (expected != NULL && expected != target) {
        return TW_FAIL(error, "the runner's library is built for %s, not for %s", target->name,
                       expected->name);
    }
    session->start.target = target;
    if (tw_is_on_a_board(session)) {
        board_holder = session;
        session->process.ignores_end_of_input = true;
    }
    if (tw_is_32_bit(target)) { // for the commands that findings print
        session->launch.target = target;
    }
    return true;
}

bool tw_session_open(tw_session *session, const tw_launch *launch, tw_error *error) {
    *session = (tw_session){.launch = *launch, .unused = true};
    const bool planned = launch->coverage != NULL ? plan_watched_start(session, error)
                                                  : tw_plan_start(launch, &session->start, error);
    if (!planned || !tw_session_connect(session, error)) {
        return false;
    }
    tw_hello *hello = &session->hello;
    const bool whole =
        tw_read_hello((tw_span){session->greeting.data, session->greeting.length}, hello);
    if (hello->version > TW_PROTOCOL_VERSION) {
        return TW_FAIL(error, "the runner speaks protocol %u, and this twincheck only up to %d",
                       hello->version, TW_PROTOCOL_VERSION);
    }
    if (!whole) {
        return TW_FAIL(error, "the runner's hello is damaged, or from a later release");
    }
    snprintf(session->too_large, sizeof session->too_large,
             "the tensors do not fit the runner's memory: %llu KiB for all, with no gap over 1 MiB",
             (unsigned long long)hello->memory >> 10);
    session->kernels = tw_allocate(hello->kernel_count, sizeof *session->kernels);
    for (size_t i = 0; i < hello->kernel_count; i++) {
        if (!adopt_kernel(session, i, error)) {
            return false;
        }
    }
    return adopt_target(session, error) && tw_plan_lengths(session, error);
}

void tw_session_close(tw_session *session) {
    tw_session_reset(session);
    if (board_holder == session) {
        board_holder = NULL;
    }
    tw_watch_close(session->watch);
    for (size_t i = 0; session->kernels != NULL && i < session->hello.kernel_count; i++) {
        tw_where_free(&session->kernels[i].where);
    }
    free(session->kernels);
    free(session->hello.kernels);
    tw_start_free(&session->start);
    tw_history_free(&session->history);
    tw_bytes_free(&session->greeting);
    tw_bytes_free(&session->requests);
    tw_bytes_free(&session->received);
    *session = (tw_session){0};
}
