/*
 * The guest's only process. Each line of /commands is "UID PARANOID PROGRAM ARG...". It runs them
 * in turn, ends each one's output with "@@ STATUS", and powers off.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum { MOST_WORDS = 64 };

static int run(char *line)
{
    char *words[MOST_WORDS] = {NULL};
    for (int count = 0; line && count + 1 < MOST_WORDS; count++)
        words[count] = strsep(&line, " ");
    FILE *paranoid = words[2] ? fopen("/proc/sys/kernel/perf_event_paranoid", "w") : NULL;
    if (!paranoid)
        return -1;
    fputs(words[1], paranoid);
    fclose(paranoid);

    pid_t child = fork();
    if (child == 0) {
        if (setuid((uid_t)strtoul(words[0], NULL, 10)) == 0)
            execv(words[2], &words[2]);
        _exit(127);
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status)
               ? WEXITSTATUS(status)
               : -1;
}

int main(void)
{
    /* On a real machine this would change a setting and turn the power off. */
    if (getpid() != 1)
        return 1;
    mount("none", "/proc", "proc", 0, NULL);
    mount("none", "/sys", "sysfs", 0, NULL);
    FILE *commands = fopen("/commands", "r");
    char line[4096];
    puts("\n@@ 0");
    while (commands && fflush(stdout) == 0 && fgets(line, sizeof line, commands)) {
        line[strcspn(line, "\n")] = '\0';
        printf("\n@@ %d\n", run(line));
    }
    tcdrain(STDOUT_FILENO);
    return reboot(RB_POWER_OFF);
}
