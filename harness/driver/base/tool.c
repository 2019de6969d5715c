#include "tool.h"

#include "interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CANNOT_START = 127, KILLED = 128 };
enum { LONGEST_NAP = 50, GRACE_NAPS = 60 }; // milliseconds, and naps of that length

// Streams are files in memory, which unlike pipes never fill.
static int new_stream(const char *contents) {
    const int file = memfd_create("twincheck", MFD_CLOEXEC);
    const size_t length = contents != NULL ? strlen(contents) : 0;
    if (file >= 0 && length > 0 && pwrite(file, contents, length, 0) != (ssize_t)length) {
        close(file);
        return -1;
    }
    return file;
}

static void collect(int file, tw_text *text) {
    char buffer[1 << 14];
    ssize_t count = 0;
    for (off_t at = 0; (count = pread(file, buffer, sizeof buffer, at)) > 0; at += count) {
        tw_text_add_bytes(text, buffer, (size_t)count);
    }
}

// Starts the tool in a process group of its own. Returns an error number.
static int start(const tw_tool *tool, const int streams[3], pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, streams[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, streams[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, streams[tool->errors != NULL ? 2 : 1],
                                     STDERR_FILENO);
    if (tool->folder != NULL) {
        posix_spawn_file_actions_addchdir_np(&actions, tool->folder);
    }
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
    const int failure = posix_spawnp(child, tool->arguments[0], &actions, &attributes,
                                     (char *const *)tool->arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static void nap(long milliseconds) {
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

// Asks first: Ninja has process groups of its own to end.
static void stop(pid_t child) {
    kill(-child, SIGTERM);
    for (int i = 0; i < GRACE_NAPS; i++) {
        if (waitpid(child, NULL, WNOHANG) != 0 && kill(-child, 0) != 0) {
            return;
        }
        nap(LONGEST_NAP);
    }
    kill(-child, SIGKILL);
    waitpid(child, NULL, 0);
}

static int wait_for(pid_t child) {
    int status = 0;
    pid_t ended = 0;
    for (long naps = 0; (ended = waitpid(child, &status, WNOHANG)) == 0; naps++) {
        if (tw_interrupted()) {
            stop(child);
            return KILLED + SIGTERM;
        }
        nap(naps / 8 < LONGEST_NAP ? 1 + naps / 8 : LONGEST_NAP);
    }
    if (ended < 0) {
        return CANNOT_START;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : KILLED + WTERMSIG(status);
}

int tw_run_tool(const tw_tool *tool) {
    const int streams[3] = {new_stream(tool->input), new_stream(NULL), new_stream(NULL)};
    tw_text *errors = tool->errors != NULL ? tool->errors : tool->output;
    const bool ready = streams[0] >= 0 && streams[1] >= 0 && streams[2] >= 0;
    pid_t child = 0;
    const int failure = ready ? start(tool, streams, &child) : errno;
    int status = CANNOT_START;
    if (ready && failure == 0) {
        status = wait_for(child);
        collect(streams[1], tool->output);
        collect(streams[2], errors);
    } else {
        tw_text_add(errors, "cannot run %s: %s\n", tool->arguments[0], strerror(failure));
    }
    for (size_t i = 0; i < 3; i++) {
        if (streams[i] >= 0) {
            close(streams[i]);
        }
    }
    return status;
}

char *tw_find_tool(const char *name) {
    tw_text path = {0};
    for (const char *rest = getenv("PATH"); rest != NULL && *rest != '\0';) {
        const int length = (int)strcspn(rest, ":");
        tw_text_clear(&path);
        tw_text_add(&path, "%.*s%s%s", length, rest, length > 0 ? "/" : "./", name);
        if (access(tw_text_string(&path), X_OK) == 0) {
            return tw_text_take(&path);
        }
        rest += length + (rest[length] == ':');
    }
    tw_text_free(&path);
    return NULL;
}

char *tw_make_temporary_folder(const char *purpose, tw_error *error) {
    const char *parent = getenv("TMPDIR");
    parent = parent != NULL && parent[0] != '\0' ? parent : "/tmp";
    tw_text pattern = {0};
    tw_text_add(&pattern, "%s/twincheck-%s-XXXXXX", parent, purpose);
    char *path = mkdtemp(pattern.characters) != NULL ? realpath(pattern.characters, NULL) : NULL;
    if (path == NULL) {
        tw_error_set(error, "cannot make a folder in %s: %s", parent, strerror(errno));
    }
    tw_text_free(&pattern);
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void tw_remove_folder(const char *path) {
    enum { OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
