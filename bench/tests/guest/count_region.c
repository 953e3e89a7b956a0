/* Prints a region's counts for the events named, to show a set that does not fit the PMU. */
#include <memstair.h>

int main(int argc, char **argv)
{
    ms_counters *counters = argc == 2 ? ms_counters_open(argv[1], NULL, 0) : NULL;
    if (!counters)
        return 1;
    ms_counters_start(counters);
    for (int i = 0; i < 1000000; i++)
        __asm__ volatile("");
    ms_counters_stop(counters);
    int status = ms_counters_print(counters, stdout);
    ms_counters_close(counters);
    return status;
}
