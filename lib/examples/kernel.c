/* A kernel of one's own. It gets every command: try `run --model -o sum.csv`, then `plot`. */
#include <memstair.h>

MS_INLINE void sum_body(ms_state *state, void *arg, ms_trace *trace)
{
    (void)arg;
    uint64_t count = ms_size(state) / sizeof(uint32_t), at = 0, sum = 0, expected = 0;
    ms_work(state, count, count);
    uint32_t *values = ms_alloc(state, count * sizeof(uint32_t));
    if (!values)
        return;
    for (uint64_t i = 0; i < count; i++)
        values[i] = 3;
    for (uint64_t steps; (steps = ms_next(state)) != 0;)
        for (expected += 3 * steps; steps > 0; steps--) {
            sum += MS_LOAD(trace, &values[at]);
            at = at + 1 < count ? at + 1 : 0;
        }
    if (sum != expected)
        ms_fail(state, "wrong sum");
}

MS_TRACED_KERNEL(sum, sum_body)

int main(int argc, char **argv)
{
    ms_suite *suite = ms_suite_new();
    ms_set(ms_add(suite, "sum", sum, NULL, 0), MS_PER, "element");
    return ms_main(suite, argc, argv);
}
