/* Counts one region of an ordinary program. */
#include <memstair.h>

#include <stdlib.h>

int main(void)
{
    char error[200];
    ms_counters *counters =
        ms_counters_open("cycles,instructions,page-faults", error, sizeof error);
    if (!counters) {
        fprintf(stderr, "%s\n", error);
        return 1;
    }

    enum { BYTES = 1 << 20 };
    volatile char *memory = malloc(BYTES);
    ms_counters_start(counters);
    for (size_t i = 0; memory && i < BYTES; i++)
        memory[i] = 1;
    ms_counters_stop(counters);

    int status = ms_counters_print(counters, stdout);
    ms_counters_close(counters);
    free((void *)memory);
    return status == 0 ? 0 : 1;
}
