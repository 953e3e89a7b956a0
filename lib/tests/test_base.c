#include "base/lists.h"
#include "base/stats.h"
#include "base/text.h"
#include "check.h"

#include <stdio.h>

static bool parses_as(const char *text, uint64_t expected)
{
    uint64_t size;
    return ms__size_parse(text, &size) && size == expected;
}

static void sizes_take_binary_units(void)
{
    CHECK(parses_as("64", 64) && parses_as("64b", 64) && parses_as("16k", 16384));
    CHECK(parses_as("16KiB", 16384) && parses_as("1.5mb", 1572864) && parses_as("2G", 2147483648));
}

static void bad_sizes_are_refused(void)
{
    const char *bad[] = {"",
                         "K",
                         "-1",
                         "1.5",
                         "1KK",
                         "1iB",
                         "0x10",
                         "1e3",
                         "1 K",
                         "8193T",
                         "18446744073709551616",
                         "17179869184G",
                         "1."};
    uint64_t size;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        CHECK(!ms__size_parse(bad[i], &size));
}

static void ranges_walk_the_grid(void)
{
    struct sizes sizes;
    struct error error;
    REQUIRE(ms__sizes_parse("4K..512M", &sizes, &error));
    CHECK(sizes.count == 69 && sizes.values[1] == 5120 && sizes.values[68] == 512 << 20);
    CHECK(ms__sizes_parse("4K..16K/1", &sizes, &error) && sizes.count == 3);
    CHECK(ms__sizes_parse("9,1..7+3,4", &sizes, &error) && sizes.count == 4 &&
          sizes.values[3] == 9);
    const char *bad[] = {"8K..4K", "4K..", "4K,,8K", "1..2+0", "1..8/3", "5200..5300", "1..1G+1"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        CHECK(!ms__sizes_parse(bad[i], &sizes, &error));
}

static void any_size_prints_as_it_parses(void)
{
    for (int i = 0; i < 5000; i++) {
        uint64_t size = test_random(5000) << test_random(40);
        CHECK(parses_as(ms__exact_size_text(size).text, size));
    }
}

static void id_lists_keep_their_order(void)
{
    struct ids ids;
    REQUIRE(ms__ids_parse("7,0-2,1,4..5", &ids));
    CHECK(ids.count == 6 && ids.values[0] == 7 && ids.values[5] == 5);
    CHECK(!ms__ids_parse("3-1", &ids) && !ms__ids_parse("1,", &ids) &&
          !ms__ids_parse("8192", &ids));
}

static void statistics_are_right(void)
{
    double values[] = {9, 2, 4, 4, 5, 5, 7, 4};
    struct summary summary = ms__summarise(values, COUNT_OF(values));
    CHECK(summary.mean == 5 && summary.median == 4.5 && summary.min == 2 && summary.max == 9);
    CHECK_NEAR(summary.stddev, sqrt(32.0 / 7), 1e-12);
    CHECK(isnan(ms__summarise(values, 1).stddev));
    double with_outlier[] = {10, 11, 9, 10, 1000};
    CHECK_NEAR(ms__robust_stddev(with_outlier, 5), 1.4826, 1e-9);
}

static void text_is_checked_and_shortened(void)
{
    char slug[16];
    ms__slug(slug, sizeof slug, "../A `b`_c/");
    CHECK(strcmp(slug, "a-b-c") == 0);
    CHECK(ms__is_utf8("Größe") && !ms__is_utf8("Gr\xf6\xdf!"));
    CHECK(strcmp(ms__number_text(0.004567).text, "0.00457") == 0);
}

int main(void)
{
    const struct test tests[] = {
        TEST(sizes_take_binary_units),      TEST(bad_sizes_are_refused),
        TEST(ranges_walk_the_grid),         TEST(any_size_prints_as_it_parses),
        TEST(id_lists_keep_their_order),    TEST(statistics_are_right),
        TEST(text_is_checked_and_shortened)};
    return run_tests(tests, COUNT_OF(tests));
}
