#include "base/child.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/words.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OUTPUT_BYTES = 256 << 20, KEPT_MESSAGE_BYTES = 4096, POLL_MS = 100, NOT_STARTED = 127 };

enum { READ_END, WRITE_END };

struct child {
    pid_t process;
    int out;         /* a file in memory, for its standard output */
    int messages[2]; /* a pipe, for its standard error */
    int failure[2];  /* a pipe that carries errno if it cannot start */
    int endings;     /* becomes readable when a child ends */
    sigset_t host_mask;
    char last_messages[2 * KEPT_MESSAGE_BYTES + 1];
    size_t message_bytes;
};

static void become(const struct child_command *command, const struct child *child)
{
    /* In a group of its own, it can be ended together with whatever it starts. */
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    sigprocmask(SIG_SETMASK, &child->host_mask, NULL);
    if (command->prepare)
        command->prepare(command->context);
    if (command->input)
        dup2(fileno(command->input), STDIN_FILENO);
    dup2(command->output == OUTPUT_AMONG_MESSAGES ? child->messages[WRITE_END] : child->out,
         STDOUT_FILENO);
    dup2(child->messages[WRITE_END], STDERR_FILENO);
    /* exec takes no const, but only reads. */
    char *const *words = (char *const *)(uintptr_t)command->arguments;
    if (command->is_file)
        execv(words[0], words);
    execvp(words[0], words);
    int failure = errno;
    _exit(write(child->failure[WRITE_END], &failure, sizeof failure) < 0 ? EXIT_FAILURE
                                                                         : NOT_STARTED);
}

/* Keeps only the end of what it has said. False if there is nothing to read now. */
static bool read_messages(struct child *child)
{
    char *text = child->last_messages;
    if (child->message_bytes > KEPT_MESSAGE_BYTES) {
        memmove(text, text + child->message_bytes - KEPT_MESSAGE_BYTES, KEPT_MESSAGE_BYTES);
        child->message_bytes = KEPT_MESSAGE_BYTES;
    }
    ssize_t bytes =
        read(child->messages[READ_END], text + child->message_bytes, KEPT_MESSAGE_BYTES);
    for (ssize_t i = 0; i < bytes; i++)
        if (text[child->message_bytes + (size_t)i] == '\0')
            text[child->message_bytes + (size_t)i] = ' ';
    child->message_bytes += bytes > 0 ? (size_t)bytes : 0;
    text[child->message_bytes] = '\0';
    return bytes > 0;
}

/* It is not reaped yet, so that its number cannot go to another group before that is killed. */
static bool has_ended(pid_t process)
{
    siginfo_t ending = {0};
    return waitid(P_PID, (id_t)process, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           ending.si_pid != 0;
}

/* Sleeping keeps this process off the CPU that is being measured. */
static bool await(struct child *child, const struct child_command *command, struct error *error)
{
    uint64_t start_ns = now_ns();
    struct pollfd watched[] = {{.fd = child->endings, .events = POLLIN},
                               {.fd = child->messages[READ_END], .events = POLLIN}};
    while (!has_ended(child->process)) {
        if (command->stop && *command->stop)
            return FAIL(error, "was stopped");
        if (lseek(child->out, 0, SEEK_CUR) > MAX_OUTPUT_BYTES)
            return FAIL(error, "printed more than %d MiB", MAX_OUTPUT_BYTES >> 20);
        if ((double)(now_ns() - start_ns) * 1e-9 > command->limit_seconds)
            return FAIL(error, "hung: it was stopped after %g s, which --timeout sets",
                        command->limit_seconds);
        struct signalfd_siginfo ending;
        poll(watched, COUNT_OF(watched), POLL_MS);
        while (read(child->endings, &ending, sizeof ending) > 0)
            continue;
        /* A pipe that has closed is always ready. */
        if (watched[1].revents && !read_messages(child))
            watched[1].fd = -1;
    }
    return true;
}

static struct phrase last_lines_of(const char *text)
{
    struct phrase lines = {""};
    size_t length = strlen(text), room = sizeof lines.text * 3 / 4;
    const char *start = length > room ? text + length - room : text, *next = strchr(start, '\n');
    for (start = start > text && next ? next + 1 : start; *start; start += *start == '\n') {
        size_t bytes = strcspn(start, "\n");
        APPEND(lines.text, "%s%.*s", *lines.text ? " | " : "", (int)bytes, start);
        start += bytes;
    }
    return lines;
}

static bool collect(struct child *child, int status, struct child_output *output,
                    struct error *error)
{
    if (read(child->failure[READ_END], &output->start_failure, sizeof(int)) > 0)
        return FAIL(error, "could not start: %s", strerror(output->start_failure));
    while (read_messages(child))
        continue;
    char *text = ms__trim(child->last_messages), *last_line = strrchr(text, '\n');
    if (*text)
        FORMAT(output->last_words.text, ": %s", last_line ? ms__trim(last_line) : text);
    output->last_lines = last_lines_of(text);
    if (WIFSIGNALED(status))
        return FAIL(error, "crashed (%s)", strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) != 0)
        return FAIL(error, "exited with status %d%s", WEXITSTATUS(status), output->last_words.text);

    off_t length = lseek(child->out, 0, SEEK_END);
    output->text = length >= 0 ? calloc((size_t)length + 1, 1) : NULL;
    output->length = (size_t)length;
    return (output->text && pread(child->out, output->text, output->length, 0) == length) ||
           FAIL(error, "printed more than fits in memory");
}

static void close_once(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

bool ms__child_run(const struct child_command *command, struct child_output *output,
                   struct error *error)
{
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGCHLD);
    struct child child = {.out = command->output == OUTPUT_KEPT
                                     ? memfd_create("output", MFD_CLOEXEC)
                                     : open("/dev/null", O_RDWR | O_CLOEXEC),
                          .messages = {-1, -1},
                          .failure = {-1, -1},
                          .endings = signalfd(-1, &ending, SFD_CLOEXEC | SFD_NONBLOCK)};
    bool is_ready = child.out >= 0 && child.endings >= 0 && pipe2(child.messages, O_CLOEXEC) == 0 &&
                    fcntl(child.messages[READ_END], F_SETFL, O_NONBLOCK) == 0 &&
                    pipe2(child.failure, O_CLOEXEC | O_NONBLOCK) == 0;
    pthread_sigmask(SIG_BLOCK, &ending, &child.host_mask);
    *output = (struct child_output){0};
    uint64_t start_ns = now_ns();
    child.process = is_ready ? fork() : -1;
    if (child.process == 0)
        become(command, &child);
    bool ok = child.process > 0 || FAIL(error, "could not start: %s", strerror(errno));
    close_once(&child.messages[WRITE_END]);
    close_once(&child.failure[WRITE_END]);

    int status = 0;
    if (ok) {
        ok = await(&child, command, error);
        output->wall_ns = now_ns() - start_ns;
        kill(child.process, SIGKILL); /* it may not have its group yet */
        kill(-child.process, SIGKILL);
        while (wait4(child.process, &status, 0, &output->usage) < 0 && errno == EINTR)
            continue;
    }
    pthread_sigmask(SIG_SETMASK, &child.host_mask, NULL);
    output->status = ok && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    ok = ok && collect(&child, status, output, error);
    close_once(&child.out);
    close_once(&child.endings);
    close_once(&child.messages[READ_END]);
    close_once(&child.failure[READ_END]);
    return ok;
}
