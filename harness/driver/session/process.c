#include "process.h"

#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PIPE_SIZE = 1 << 20, READ_SIZE = 1 << 18, POLL_MILLISECONDS = 100 };

static int spawn(pid_t *id, char *const arguments[], int input, int output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    sigset_t defaults;
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGPIPE);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    const int result = posix_spawnp(id, arguments[0], &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return result;
}

bool tw_process_start(tw_process *process, char *const arguments[], tw_error *error) {
    // Inherited: a runner that dies before its own set-up must leave no core file either.
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    int to_child[2];
    int from_child[2];
    if (pipe2(to_child, O_CLOEXEC) != 0 || pipe2(from_child, O_CLOEXEC) != 0) {
        return TW_FAIL(error, "cannot make a pipe: %s", strerror(errno));
    }
    *process = (tw_process){.input = to_child[1], .output = from_child[0]};
    fcntl(process->input, F_SETPIPE_SZ, PIPE_SIZE); // only faster, so it may fail
    fcntl(process->output, F_SETPIPE_SZ, PIPE_SIZE);
    fcntl(process->input, F_SETFL, O_NONBLOCK);
    const int failure = spawn(&process->id, arguments, to_child[0], from_child[1]);
    close(to_child[0]);
    close(from_child[1]);
    if (failure != 0) {
        close(process->input);
        close(process->output);
        *process = (tw_process){0};
        return TW_FAIL(error, "cannot start %s: %s", arguments[0], strerror(failure));
    }
    return true;
}

// Leaves it a zombie, so that its group's id is not reused before the group is killed.
static bool has_ended(pid_t id) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

int tw_process_stop(tw_process *process, bool gently) {
    int status = 0;
    if (process->id == 0) {
        return status;
    }
    close(process->input);
    const size_t milliseconds = !gently ? 0 : process->ignores_end_of_input ? 200 : 3000;
    for (size_t waited = 0; waited < milliseconds && !has_ended(process->id); waited++) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    kill(-process->id, SIGKILL);
    close(process->output);
    while (waitpid(process->id, &status, 0) < 0 && errno == EINTR) {
    }
    *process = (tw_process){0};
    return status;
}

tw_traffic tw_process_pump(tw_process *process, tw_span *to_send, tw_bytes *received,
                           double patience) {
    // Idle polls are counted, not the clock: time spent suspended is not silence.
    for (size_t idle = 0; (double)idle * POLL_MILLISECONDS < patience * 1000;) {
        if (tw_interrupted()) {
            return TW_INTERRUPTED;
        }
        struct pollfd ends[] = {{.fd = process->output, .events = POLLIN},
                                {.fd = process->input, .events = POLLOUT}};
        idle += poll(ends, to_send->length > 0 ? 2 : 1, POLL_MILLISECONDS) == 0;
        if (ends[1].revents != 0) {
            const ssize_t sent = write(process->input, to_send->data, to_send->length);
            if (sent > 0) {
                *to_send = (tw_span){to_send->data + sent, to_send->length - (size_t)sent};
            } else if (errno == EPIPE) { // what it has written may still say why
                to_send->length = 0;
            }
        }
        if (ends[0].revents != 0) {
            const ssize_t count =
                read(process->output, tw_bytes_reserve(received, READ_SIZE), READ_SIZE);
            received->length += count > 0 ? (size_t)count : 0;
            if (count >= 0 || errno != EINTR) {
                return count > 0 ? TW_RECEIVED : TW_CLOSED;
            }
        }
    }
    return TW_SILENT;
}

double tw_process_cpu_seconds(const tw_process *process) {
    clockid_t clock = 0;
    struct timespec used = {0};
    if (clock_getcpuclockid(process->id, &clock) == 0) {
        clock_gettime(clock, &used);
    }
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

void tw_describe_end(int status, char *text, size_t size) {
    if (WIFSIGNALED(status)) {
        snprintf(text, size, "died by signal %d (%s)", WTERMSIG(status),
                 strsignal(WTERMSIG(status)));
    } else {
        snprintf(text, size, "exited with status %d", WEXITSTATUS(status));
    }
}
