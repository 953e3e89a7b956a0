#include "support/multiply_add.h"

#include <string.h>

#if defined(__x86_64__)
#define REGISTER "v"

#define LOOP(name) scalar_##name
#define TARGET __attribute__((target("fma")))
#define REGISTER_BYTES 16
#define OF_SINGLES "vfmadd231ss %2, %1, %0"
#define OF_DOUBLES "vfmadd231sd %2, %1, %0"
#include "support/multiply_add_loop.h"

#define LOOP(name) of_128_##name
#define TARGET __attribute__((target("fma")))
#define REGISTER_BYTES 16
#define OF_SINGLES "vfmadd231ps %2, %1, %0"
#define OF_DOUBLES "vfmadd231pd %2, %1, %0"
#include "support/multiply_add_loop.h"

#define LOOP(name) of_256_##name
#define TARGET __attribute__((target("fma")))
#define REGISTER_BYTES 32
#define OF_SINGLES "vfmadd231ps %2, %1, %0"
#define OF_DOUBLES "vfmadd231pd %2, %1, %0"
#include "support/multiply_add_loop.h"

#define LOOP(name) of_512_##name
#define TARGET __attribute__((target("avx512f")))
#define REGISTER_BYTES 64
#define OF_SINGLES "vfmadd231ps %2, %1, %0"
#define OF_DOUBLES "vfmadd231pd %2, %1, %0"
#include "support/multiply_add_loop.h"

#elif defined(__aarch64__)
#define REGISTER "w"

#define LOOP(name) scalar_##name
#define TARGET
#define REGISTER_BYTES 16
#define OF_SINGLES "fmadd %s0, %s1, %s2, %s0"
#define OF_DOUBLES "fmadd %d0, %d1, %d2, %d0"
#include "support/multiply_add_loop.h"

#define LOOP(name) of_128_##name
#define TARGET
#define REGISTER_BYTES 16
#define OF_SINGLES "fmla %0.4s, %1.4s, %2.4s"
#define OF_DOUBLES "fmla %0.2d, %1.2d, %2.2d"
#include "support/multiply_add_loop.h"

#endif

/* From the narrowest. */
static const struct multiply_add loops[] = {
#if defined(__x86_64__) || defined(__aarch64__)
    {"scalar", 0, scalar_run},
    {"128", 16, of_128_run},
#endif
#if defined(__x86_64__)
    {"256", 32, of_256_run},
    {"512", 64, of_512_run},
#endif
    {0},
};

static bool can_run(const struct multiply_add *loop)
{
#if defined(__x86_64__)
    if (loop->vector_bytes == 64 ? !__builtin_cpu_supports("avx512f")
                                 : !__builtin_cpu_supports("fma"))
        return false;
#endif
    return loop->run != NULL;
}

const struct multiply_add *find_multiply_add(const char *width)
{
    const struct multiply_add *found = NULL;
    for (const struct multiply_add *loop = loops; can_run(loop); loop++)
        if (strcmp(width, "widest") == 0 || strcmp(width, loop->width) == 0)
            found = loop;
    return found;
}
