/*
 * Looks up random keys in a sorted array, a std::map and a std::unordered_map. Build it twice, the
 * second time as the traced build `lookup-traced`, and try `lookup run --reuse -o lookup.csv`.
 */
#include <algorithm>
#include <map>
#include <memstair.h>
#include <unordered_map>
#include <vector>

using Array = std::vector<std::pair<uint32_t, uint32_t>>;
using Map = std::map<uint32_t, uint32_t>;
using HashMap = std::unordered_map<uint32_t, uint32_t>;

/* The keys are scattered, and all different. */
static uint32_t nth_key(uint64_t index)
{
    return static_cast<uint32_t>(index) * 2654435761U;
}

template <class Table> static void *build(ms_state *state, void *)
{
    Array entries;
    for (uint64_t i = 0; i < ms_size(state); i++)
        entries.emplace_back(nth_key(i), 1);
    if (std::is_same<Table, Array>::value)
        std::sort(entries.begin(), entries.end());
    return new Table(entries.begin(), entries.end());
}

template <class Table> static void release(void *table)
{
    delete static_cast<Table *>(table);
}

template <class Table> static uint32_t find(const Table &table, uint32_t key)
{
    return table.find(key)->second;
}

static uint32_t find(const Array &table, uint32_t key)
{
    return std::lower_bound(table.begin(), table.end(), Array::value_type(key, 0))->second;
}

template <class Table> static void look_up(ms_state *state, void *)
{
    uint64_t count = ms_size(state), found = 0, asked = 0;
    ms_work(state, count, count);
    auto *table = static_cast<Table *>(ms_fixture(state, build<Table>, release<Table>));
    if (!table)
        return;
    for (uint64_t steps; (steps = ms_next(state)) != 0;)
        for (asked += steps; steps > 0; steps--)
            found += find(*table, nth_key(ms_random(state, count)));
    if (found != asked)
        ms_fail(state, "a key was not found");
}

static void add(ms_suite *suite, const char *name, ms_kernel_fn *function)
{
    ms_kernel *kernel = ms_add(suite, name, function, nullptr, MS_EVEN_WORK);
    ms_set(kernel, MS_PER, "lookup");
    ms_set(kernel, MS_SIZE_MEANS, "keys");
    ms_set(kernel, MS_SIZES, "100,1000,10000,100000,1000000");
}

int main(int argc, char **argv)
{
    ms_suite *suite = ms_suite_new();
    add(suite, "sorted-array", look_up<Array>);
    add(suite, "map", look_up<Map>);
    add(suite, "unordered-map", look_up<HashMap>);
    return ms_main(suite, argc, argv);
}
