/*
 * Four kernels that declare their work, so that `report --machine` can say what bounds each. Build
 * it with -O3 -march=native, and try `run --machine survey.csv -o bounds.csv`.
 */
#include <memstair.h>

typedef double vector __attribute__((vector_size(32), aligned(8), may_alias));
enum { BLOCK = 512, LANES = 4, SUMS = 8, ORDER = 32 };

/* Each add waits for the one before. */
static double scalar_dot(const double *x, double *y, double sum)
{
    for (int i = 0; i < BLOCK; i++)
        sum += x[i] * y[i];
    return sum;
}

static double vector_dot(const double *x, double *y, double sum)
{
    vector sums[SUMS] = {{0}};
    for (int i = 0; i < BLOCK / LANES; i += SUMS)
        for (int j = 0; j < SUMS; j++)
            sums[j] += ((const vector *)x)[i + j] * ((vector *)y)[i + j];
    vector all =
        (sums[0] + sums[1]) + (sums[2] + sums[3]) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
    return sum + (all[0] + all[1] + all[2] + all[3]);
}

static double stencil(const double *restrict x, double *restrict y, double sum)
{
    for (int i = 0; i < BLOCK - 2; i++)
        y[i] = (x[i] + x[i + 1] + x[i + 2]) * (1.0 / 3);
    return sum;
}

/* y = x * weights, where x and y have rows of ORDER numbers. */
static double multiply(const double *x, double *y, double sum)
{
    static vector weights[ORDER][SUMS];
    MS_KEEP(&weights);
    for (int row = 0; row < BLOCK; row += ORDER) {
        vector sums[SUMS] = {{0}};
        for (int k = 0; k < ORDER; k++)
            for (int j = 0; j < SUMS; j++)
                sums[j] += x[row + k] * weights[k][j];
        for (int j = 0; j < SUMS; j++)
            ((vector *)&y[row])[j] = sums[j];
    }
    return sum;
}

static struct loop {
    const char *name;
    double (*run)(const double *x, double *y, double sum);
    double flops; /* for each element */
} loops[] = {{"scalar-dot", scalar_dot, 2},
             {"vector-dot", vector_dot, 2},
             {"stencil", stencil, 3},
             {"multiply", multiply, 2 * ORDER}};

/* The size is the bytes of both arrays. Each element of x and of y is read or written once. */
static void kernel(ms_state *state, void *arg)
{
    const struct loop *loop = arg;
    uint64_t blocks = ms_size(state) / (2 * sizeof(double) * BLOCK), count = blocks * BLOCK, at = 0;
    ms_work(state, count, blocks);
    ms_flops(state, loop->flops, 64);
    ms_traffic(state, 2 * sizeof(double));
    double *x = ms_alloc(state, 2 * count * sizeof(double)), sum = 0;
    if (!x)
        return;
    for (uint64_t i = 0; i < 2 * count; i++)
        x[i] = 1;
    for (uint64_t steps; (steps = ms_next(state)) != 0;)
        for (; steps > 0; steps--, at = at + BLOCK < count ? at + BLOCK : 0)
            sum = loop->run(&x[at], &x[count + at], sum);
    MS_KEEP(sum);
}

int main(int argc, char **argv)
{
    ms_suite *suite = ms_suite_new();
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++) {
        ms_kernel *added = ms_add(suite, loops[i].name, kernel, &loops[i], MS_EVEN_WORK);
        ms_set(added, MS_PER, "element");
        ms_set(added, MS_SIZES, "16K,128K,4M,256M,512M");
    }
    return ms_main(suite, argc, argv);
}
