#pragma once

// Compiles a hot loop once more for AVX2, to be chosen when the program loads. Such a function must not throw.
#if defined(__x86_64__) && defined(__gnu_linux__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define PASSLENS_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define PASSLENS_VECTORIZED
#endif
