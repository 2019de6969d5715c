// A process for each SVE length, since libraries may ask for the length once and remember it, and
// for each feature that QEMU can take away.
#include "session.h"

#include <string.h>

tw_core tw_core_for(const tw_session *session, const tw_session_kernel *kernel, tw_length length) {
    const uint32_t has = session->hello.features;
    const uint32_t needs = kernel->info->features;
    // A command may be unable to start a second runner, so there the first changes its own length.
    const bool is_ours = strcmp(session->start.cpu, "exec") != 0;
    return (tw_core){
        .length = is_ours && (has & TW_CPU_SVE) != 0 ? length : TW_DEFAULT_LENGTH,
        .lacks_fa64 = session->start.emulated && (needs & TW_CPU_ANY_SME) != 0 &&
                      (has & ~needs & TW_CPU_SME_FA64) != 0,
    };
}

void tw_session_switch(tw_session *session, tw_core core) {
    if (tw_same_core(core, session->core)) {
        return;
    }
    if (session->launch.qemu_arguments != NULL) { // a trace can follow only one process
        tw_process_stop(&session->process, true);
    }
    tw_process *next = &session->parked[core.length][core.lacks_fa64];
    session->parked[session->core.length][session->core.lacks_fa64] = session->process;
    session->process = *next;
    *next = (tw_process){0};
    session->core = core;
    tw_watch_follow(session->watch, session->process.id);
    tw_start_on_core(&session->start, core);
}

bool tw_session_has_parked(const tw_session *session) {
    bool any = false;
    for (size_t length = 0; length < TW_LENGTH_COUNT; length++) {
        any =
            any || session->parked[length][false].id != 0 || session->parked[length][true].id != 0;
    }
    return any;
}

void tw_session_reset(tw_session *session) {
    tw_watch_detach(session->watch);
    tw_process_stop(&session->process, true);
    for (size_t length = 0; length < TW_LENGTH_COUNT; length++) {
        tw_process_stop(&session->parked[length][false], true);
        tw_process_stop(&session->parked[length][true], true);
    }
    session->unused = true;
}
