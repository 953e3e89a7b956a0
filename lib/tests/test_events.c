#include "base/text.h"
#include "check.h"
#include "counters/group.h"
#include "counters/selection.h"
#include "counters/vendor.h"
#include "fake_pmu.h"

static struct selection selection;
static struct fake_pmu fake;
static struct error error;

static struct pmu find_pmu(struct machine machine)
{
    struct pmu pmu;
    ms__pmu_find(&pmu, &fake.calls, test_root(), &machine);
    return pmu;
}

static bool parse(const char *list)
{
    struct pmu pmu = find_pmu((struct machine){0});
    return ms__selection_parse(&pmu, list, &selection, &error);
}

static bool has_code(const char *name, uint32_t type, uint64_t config)
{
    return parse(name) && selection.event_count == 1 && selection.events->type == type &&
           selection.events->config[0] == config;
}

static bool has_ratio(const char *name)
{
    for (size_t i = 0; i < selection.ratio_count; i++)
        if (strcmp(ms__ratio_name(&selection, selection.ratios[i]).text, name) == 0)
            return true;
    return false;
}

static void names_have_perfs_codes(void)
{
    CHECK(has_code("Branch-Instructions", PERF_TYPE_HARDWARE, 4) &&
          has_code("cycles:u", PERF_TYPE_HARDWARE, 0));
    CHECK(has_code("faults", PERF_TYPE_SOFTWARE, 2) && has_code("r4004", PERF_TYPE_RAW, 0x4004));
    CHECK(has_code("L1-dcache-load-misses", PERF_TYPE_HW_CACHE, 0x10000));
    CHECK(has_code("llc-stores", PERF_TYPE_HW_CACHE, 0x102) &&
          has_code("iTLB-prefetch-misses", PERF_TYPE_HW_CACHE, 0x10204));
    CHECK(has_code("LLC-misses", PERF_TYPE_HW_CACHE, 0x10002) && parse("ns") &&
          selection.event_count == 0);
    CHECK(parse("all") && selection.event_count == 20 + 7 * 6 + 1);
    const char *bad[] = {"",         "cycles,",   "cycle",
                         "cycles:k", "rxyz",      "r12345678901234567",
                         "cycles/",  "nosuch/x/", "cycles instructions"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        CHECK(!parse(bad[i]));
}

static void sysfs_fields_build_a_code(void)
{
    CHECK(parse("cpu/event=1/") && selection.events->outcome.status == STATUS_UNSUPPORTED);
    put_file(PMU_DEVICES "/cpu/type", "4\n");
    put_file(PMU_DEVICES "/cpu/format/event", "config:0-7,32-35\n");
    put_file(PMU_DEVICES "/cpu/format/umask", "config:8-15\n");
    put_file(PMU_DEVICES "/cpu/format/edge", "config:18\n");
    put_file(PMU_DEVICES "/cpu/format/ldlat", "config1:0-15\n");
    put_file(PMU_DEVICES "/cpu/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3\n");
    CHECK(has_code("cpu/event=0x04,umask=0x40/", 4, 0x4004) &&
          has_code("cpu/event=0x1c0,edge/u", 4, 0x1000400c0));
    CHECK(has_code("cpu/mem-loads,ldlat=30/", 4, 0x1cd) && selection.events->config[1] == 30);
    CHECK(parse("cpu/event=1,umask=2//cycles,cs") && selection.event_count == 3 &&
          has_ratio("cpu/event=1,umask=2//cycles"));
    CHECK(has_code("cpu/cycles/", PERF_TYPE_HARDWARE, 0));
    CHECK(!parse("cpu/umask=0x100/") && strstr(error.text, "does not fit"));
    CHECK(!parse("cpu/nosuch/") && !parse("cpu/event=x/") && !parse("cpu//"));
}

static void natural_ratios_need_both_events(void)
{
    CHECK(parse("cache-misses") && selection.ratio_count == 0);
    REQUIRE(parse("cache,cycles,branch-misses/cycles"));
    const char *ratios[] = {"cache-misses/cache-references",
                            "cache-references/instructions",
                            "L1-dcache-loads/instructions",
                            "L1-icache-load-misses/instructions",
                            "L1-dcache-stores/L1-dcache-loads",
                            "LLC-load-misses/L1-dcache-loads",
                            "instructions/cycles",
                            "cycles/instructions",
                            "branch-misses/cycles"};
    for (size_t i = 0; i < COUNT_OF(ratios); i++)
        CHECK(has_ratio(ratios[i]));
}

static uint64_t issued_on(const char *vendor, unsigned long family, unsigned long product,
                          const char *pmu_name)
{
    struct pmu pmu = {.root = test_root(), .machine = {.family = family, .product = product}};
    uint64_t code;
    FORMAT(pmu.machine.vendor, "%s", vendor);
    FORMAT(pmu.name, "%s", pmu_name);
    return ms__vendor_issued_code(&pmu, &code) ? code : 0;
}

static void issued_depends_on_the_core(void)
{
    CHECK(issued_on("GenuineIntel", 6, 0x55, "cpu") == 0x10e &&
          issued_on("GenuineIntel", 6, 0x8f, "cpu") == 0x1ae);
    CHECK(issued_on("GenuineIntel", 6, 0xba, "cpu_core") == 0x1ae &&
          issued_on("GenuineIntel", 6, 0xba, "cpu_atom") == 0x0e);
    CHECK(issued_on("GenuineIntel", 6, 0x1c, "cpu") == 0 &&
          issued_on("GenuineIntel", 15, 0x55, "cpu") == 0);
    CHECK(issued_on("AuthenticAMD", 23, 0x31, "cpu") == 0x3aa &&
          issued_on("AuthenticAMD", 25, 0x01, "cpu") == 0x8ab);
    CHECK(issued_on("AuthenticAMD", 25, 0x11, "cpu") == 0x7aa &&
          issued_on("AuthenticAMD", 21, 1, "cpu") == 0);
    CHECK(issued_on("0x41", 0, 0xd0c, "armv8_pmuv3_0") == 0);
    put_file(PMU_DEVICES "/armv8_pmuv3_0/events/inst_spec", "event=0x001b\n");
    CHECK(issued_on("0x41", 0, 0xd0c, "armv8_pmuv3_0") == 0x1b);
}

static void open_alone(const struct pmu *pmu, const char *name)
{
    struct event event;
    struct group group;
    const struct event *alone = &event;
    REQUIRE(ms__event_by_name(pmu, name, &event));
    CHECK(ms__group_open(&group, pmu, &alone, 1) == 0);
    CHECK(fake.last_attr.exclude_kernel && fake.last_attr.disabled);
    ms__group_close(&group);
}

static void a_hybrid_cpu_uses_the_pinned_cores_pmu(void)
{
    put_file(PMU_DEVICES "/cpu_core/type", "4\n");
    put_file(PMU_DEVICES "/cpu_core/cpus", "0-3\n");
    put_file(PMU_DEVICES "/cpu_atom/type", "10\n");
    put_file(PMU_DEVICES "/cpu_atom/cpus", "4-7\n");
    struct pmu pmu = find_pmu((struct machine){.cpu = 5});
    open_alone(&pmu, "instructions");
    CHECK(fake.last_attr.config == 0xa00000001 && fake.last_cpu == -1);
    open_alone(&pmu, "r3c");
    CHECK(fake.last_attr.type == 10);

    fake.rejects_pmu_in_config = true;
    pmu = find_pmu((struct machine){.cpu = 5});
    open_alone(&pmu, "instructions");
    CHECK(fake.last_attr.config == 1 && fake.last_cpu == 5);
}

int main(void)
{
    fake_pmu_start(&fake, 4);
    const struct test tests[] = {TEST(names_have_perfs_codes), TEST(sysfs_fields_build_a_code),
                                 TEST(natural_ratios_need_both_events),
                                 TEST(issued_depends_on_the_core),
                                 TEST(a_hybrid_cpu_uses_the_pinned_cores_pmu)};
    return run_tests(tests, COUNT_OF(tests));
}
