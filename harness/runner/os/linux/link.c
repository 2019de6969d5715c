#include "runner/os.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static int input, output;

bool tw_link_is_terminal(void) {
    return isatty(STDIN_FILENO);
}

bool tw_link_open(void) {
    input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return input >= 0 && output >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0 &&
           (nothing < 0 || dup2(nothing, STDIN_FILENO) >= 0);
}

size_t tw_link_receive(uint8_t *to, size_t most) {
    ssize_t count = 0;
    do {
        count = read(input, to, most);
    } while (count < 0 && errno == EINTR);
    return count > 0 ? (size_t)count : 0;
}

void tw_link_send(const uint8_t *from, size_t size) {
    for (size_t sent = 0; sent < size;) {
        const ssize_t count = write(output, from + sent, size - sent);
        if (count < 0 && errno != EINTR) {
            _exit(2);
        }
        sent += count > 0 ? (size_t)count : 0;
    }
}
