/*
 * The flags of a traced build include this in every file. No program needs to include it itself.
 *
 * Those flags make the compiler call AddressSanitizer before each load and store. This sends the
 * calls to memstair's model instead, under names that cannot collide with the real sanitizer's.
 */
#if !defined(MEMSTAIR_TRACED_H) && !defined(__ASSEMBLER__)
#define MEMSTAIR_TRACED_H

/* With gcc's flags, clang would check memory that only a real sanitizer maps. */
#if defined(__clang__) && !defined(MS_TRACED_BY_CLANG)
#error "these flags are for gcc; use those of `pkg-config --variable=trace_clang memstair`"
#endif

/* Headers would otherwise call the real sanitizer, and checked copies that are not followed. */
#undef __SANITIZE_ADDRESS__
#undef _FORTIFY_SOURCE

#define MS_REDIRECT(from, to) __asm__(".weakref " #from ", " #to "\n.globl " #to);
#define MS_REDIRECT_ACCESSES(kind)                                                                 \
    MS_REDIRECT(__asan_##kind##1_noabort, ms_trace_##kind)                                         \
    MS_REDIRECT(__asan_##kind##2_noabort, ms_trace_##kind)                                         \
    MS_REDIRECT(__asan_##kind##4_noabort, ms_trace_##kind)                                         \
    MS_REDIRECT(__asan_##kind##8_noabort, ms_trace_##kind)                                         \
    MS_REDIRECT(__asan_##kind##16_noabort, ms_trace_##kind##_16)                                   \
    MS_REDIRECT(__asan_##kind##N_noabort, ms_trace_##kind##_n)

MS_REDIRECT_ACCESSES(load)
MS_REDIRECT_ACCESSES(store)
MS_REDIRECT(memcpy, ms_trace_memmove)
MS_REDIRECT(memmove, ms_trace_memmove)
MS_REDIRECT(memset, ms_trace_memset)
MS_REDIRECT(memcmp, ms_trace_memcmp)
MS_REDIRECT(bcmp, ms_trace_memcmp)
MS_REDIRECT(__asan_handle_no_return, ms_trace_nothing)
MS_REDIRECT(__asan_before_dynamic_init, ms_trace_nothing)
MS_REDIRECT(__asan_after_dynamic_init, ms_trace_nothing)
MS_REDIRECT(__asan_poison_memory_region, ms_trace_nothing)
MS_REDIRECT(__asan_unpoison_memory_region, ms_trace_nothing)
MS_REDIRECT(__sanitizer_annotate_contiguous_container, ms_trace_nothing)

#undef MS_REDIRECT_ACCESSES
#undef MS_REDIRECT

#ifdef __cplusplus
extern "C"
#endif
    __attribute__((visibility("default"))) void
    ms_trace_file(const char *source);

/* Tells the library that this is a traced build, before any other constructor takes memory. */
__attribute__((constructor(101))) static void ms_trace_this_file(void)
{
    ms_trace_file(__BASE_FILE__);
}

#endif
