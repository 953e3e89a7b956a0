/*
 * Kernels with no annotations, for the model of a traced build to be held against cachegrind.
 * With -DALONE it needs no library: `PROGRAM KERNEL SIZE STEPS` runs that many steps.
 */
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memstair.h>
#include <unordered_map>
#include <vector>

static uint64_t random_below(uint64_t &seed, uint64_t bound)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (seed >> 32) * bound >> 32;
}

/* Valgrind drops a load whose value goes nowhere, so each step's is added up. */
template <class Step> static void loop(ms_state *state, Step step)
{
    uint64_t sum = 0;
    for (uint64_t steps, seed = 1; (steps = ms_next(state)) != 0;)
        for (; steps > 0; steps--)
            sum += step(seed);
    MS_KEEP(sum);
}

/* An empty buffer tells the first call from the others. */
static bool declare(ms_state *state, uint64_t ops, uint64_t steps)
{
    ms_work(state, ops, steps);
    return ms_alloc(state, 0) != nullptr;
}

static uint32_t nth_key(uint64_t index)
{
    return static_cast<uint32_t>(index) * 2654435761U;
}

template <class Table> static void look_up(ms_state *state, void *)
{
    uint64_t count = ms_size(state) / 48;
    if (!declare(state, count, count))
        return;
    Table &table = *new Table;
    for (uint64_t i = 0; i < count; i++)
        table.emplace(nth_key(i), i);
    loop(state,
         [&](uint64_t &seed) { return table.find(nth_key(random_below(seed, count)))->second; });
}

static void search(ms_state *state, void *)
{
    uint64_t count = ms_size(state) / 4;
    if (!declare(state, count, count))
        return;
    std::vector<uint32_t> keys(count);
    for (uint64_t i = 0; i < count; i++)
        keys[i] = static_cast<uint32_t>(i);
    loop(state, [&](uint64_t &seed) {
        return *std::lower_bound(keys.begin(), keys.end(), random_below(seed, count));
    });
}

static void vectorised(ms_state *state, void *)
{
    uint64_t count = ms_size(state) / 8;
    if (!declare(state, count, 1))
        return;
    std::vector<float> x(count, 1), y(count, 2);
    loop(state, [&](uint64_t &) {
        for (uint64_t i = 0; i < count; i++)
            y[i] += 3 * x[i];
        MS_KEEP(y.data());
        return 0;
    });
}

/* Each step moves one block with memcpy(), one with std::copy(), and fills another. */
static void copy(ms_state *state, void *)
{
    uint64_t bytes = ms_size(state), blocks = bytes / 20000;
    if (!declare(state, blocks, blocks))
        return;
    std::vector<char> memory(bytes, 1);
    loop(state, [&](uint64_t &seed) {
        auto block = [&] { return &memory[random_below(seed, blocks / 2) * 40000]; };
        uint64_t length = 10000 + random_below(seed, 10000);
        char *to = block(), *from = block() + 20000;
        memcpy(to, from, length);
        to = block(), from = block() + 20000;
        std::copy(from, from + length, to);
        memset(block(), 2, length);
        return 0;
    });
}

static uint32_t counts[1 << 15];

/* The size is not used. */
static void globals_and_stack(ms_state *state, void *)
{
    enum { ON_STACK = 1 << 19 };
    uint32_t table[ON_STACK];
    if (!declare(state, 1, 1))
        return;
    for (uint32_t i = 0; i < ON_STACK; i++)
        table[i] = i * 2654435761U >> 17;
    loop(state, [&](uint64_t &seed) { return counts[table[random_below(seed, ON_STACK)]]++; });
}

static const struct {
    const char *name;
    ms_kernel_fn *function;
} kernels[] = {
    {"map", look_up<std::map<uint32_t, uint32_t>>},
    {"unordered-map", look_up<std::unordered_map<uint64_t, uint64_t>>},
    {"search", search},
    {"vectorised", vectorised},
    {"copy", copy},
    {"globals-and-stack", globals_and_stack},
};

#ifdef ALONE
struct ms_state {
    uint64_t size, steps;
};

uint64_t ms_size(const ms_state *state)
{
    return state->size;
}

void ms_work(ms_state *, uint64_t, uint64_t)
{
}

void *ms_alloc(ms_state *state, uint64_t)
{
    return state;
}

uint64_t ms_next_in(ms_state *state, const char *)
{
    uint64_t steps = state->steps;
    state->steps = 0;
    return steps;
}

int main(int, char **argv)
{
    ms_state state = {strtoull(argv[2], nullptr, 10), strtoull(argv[3], nullptr, 10)};
    for (const auto &kernel : kernels)
        if (strcmp(kernel.name, argv[1]) == 0)
            kernel.function(&state, nullptr);
}
#else
int main(int argc, char **argv)
{
    ms_suite *suite = ms_suite_new();
    for (const auto &kernel : kernels)
        ms_add(suite, kernel.name, kernel.function, nullptr, MS_EVEN_WORK);
    return ms_main(suite, argc, argv);
}
#endif
