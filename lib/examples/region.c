/* Counts one region of an ordinary program. */
#include <memstair.h>

int main(void)
{
    char error[200];
    ms_counters *counters =
        ms_counters_open("cycles,instructions,page-faults", error, sizeof error);
    if (!counters) {
        fprintf(stderr, "%s\n", error);
        return 1;
    }

    static volatile char memory[1 << 20];
    ms_counters_start(counters);
    for (size_t i = 0; i < sizeof memory; i++)
        memory[i] = 1;
    ms_counters_stop(counters);

    int status = ms_counters_print(counters, stdout);
    ms_counters_close(counters);

    return status == 0 ? 0 : 1;
}
