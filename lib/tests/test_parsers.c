/* A quick, seeded run of the fuzz targets. With an argument, prints that target's sample instead.
 */
#include "check.h"
#include "fuzz.h"

#include <stdio.h>

static void mutate(const struct fuzz_target *target, int trials)
{
    static const char bytes[] = ",;\t\n\r\"./=:-+|0019eKx \xff";
    size_t length = strlen(target->sample);
    for (int trial = 0; trial < trials; trial++) {
        char text[1024];
        REQUIRE(length < sizeof text);
        memcpy(text, target->sample, length + 1);
        for (uint64_t changes = test_random(4); changes > 0; changes--)
            text[test_random(length)] = bytes[test_random(sizeof bytes - 1)];
        if (test_random(8) == 0)
            text[test_random(length)] = '\0';
        target->feed(text, strlen(text));
    }
}

static void mutated_csv_keeps_the_readers_promises(void)
{
    mutate(&fuzz_targets[0], 1000);
}

static void mutated_sizes_stay_sorted_and_bounded(void)
{
    mutate(&fuzz_targets[1], 3000);
}

static void mutated_events_give_sound_ratios(void)
{
    mutate(&fuzz_targets[2], 500);
}

static void mutated_sysfs_gives_a_sound_machine(void)
{
    mutate(&fuzz_targets[3], 200);
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 1 && i < FUZZ_TARGETS; i++)
        if (strcmp(argv[1], fuzz_targets[i].name) == 0)
            return fputs(fuzz_targets[i].sample, stdout) < 0;
    const struct test tests[] = {
        TEST(mutated_csv_keeps_the_readers_promises), TEST(mutated_sizes_stay_sorted_and_bounded),
        TEST(mutated_events_give_sound_ratios), TEST(mutated_sysfs_gives_a_sound_machine)};
    return run_tests(tests, COUNT_OF(tests));
}
