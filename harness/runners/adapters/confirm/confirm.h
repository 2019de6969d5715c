// The programs here show each finding of docs/findings.md with the library alone: no code of
// twincheck's takes part. A program exits with 0 if every defect that it names still shows.
#pragma once

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// Returns 0 if the library `gave` the `wrong` value on record, and otherwise 1.
static inline int confirm(const char *finding, double gave, double wrong, double correct) {
    const int shows = (float)gave == (float)wrong || (isnan(gave) && isnan(wrong));
    printf("%s: %s: gave %.9g, correct is %.9g\n", finding, shows ? "confirmed" : "NOT AS RECORDED",
           gave, correct);
    return !shows;
}

// Likewise for a function that is on record as dying by a signal.
static inline int confirm_crash(const char *finding, void (*function)(void), int signal_number) {
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        const struct rlimit no_core = {0, 0};
        setrlimit(RLIMIT_CORE, &no_core);
        close(STDERR_FILENO);
        function();
        _exit(0);
    }
    int status = 0;
    const int died = child > 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status);
    const int shows = died && WTERMSIG(status) == signal_number;
    printf("%s: %s: signal %d\n", finding, shows ? "confirmed" : "NOT AS RECORDED",
           died ? WTERMSIG(status) : 0);
    return !shows;
}
