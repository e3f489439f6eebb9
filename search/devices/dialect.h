// Defines all that the GPU's kernels need beyond plain C. Only here do compilers differ.
//
// A kernel's arguments are GLOBAL pointers and u64s. It is run by THREADS threads, which share
// nothing but GLOBAL memory and never wait for each other, so a CPU may run them one by one.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;

#ifdef __CUDACC__

typedef unsigned long long u64;

#define KERNEL extern "C" __global__ __launch_bounds__(BLOCK) void
#define FN static __device__ __forceinline__
#define GLOBAL
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)
#define UNROLLED _Pragma("unroll")
#define IN_PAIRS _Pragma("unroll 2")
#define ROLLED _Pragma("unroll 1")
#define ALIGNED(bytes) __align__(bytes)
#define ATOMIC_ADD atomicAdd  // both give the old value
#define ATOMIC_MAX atomicMax
#define POPCOUNT __popc

// Instructions that the compiler does not choose by itself. Their plain forms are below.
#define GATE(out, table, a, b, c) \
    asm("lop3.b32 %0, %1, %2, %3, " #table ";" : "=r"(out) : "r"(a), "r"(b), "r"(c))
#define PERMUTED(out, low, high, places) \
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(out) : "r"(low), "r"(high), "r"(places))
#define SHIFTED_LEFT(out, word, bits) asm("shl.b64 %0, %1, %2;" : "=l"(out) : "l"(word), "r"(bits))
#define SHIFTED_RIGHT(out, word, bits) asm("shr.b64 %0, %1, %2;" : "=l"(out) : "l"(word), "r"(bits))
#if __CUDA_ARCH__ >= 610
#define WEIGHTED_SUM(out, values, weights, start) \
    asm("dp4a.u32.s32 %0, %1, %2, %3;" : "=r"(out) : "r"(values), "r"(weights), "r"(start))
#endif

#elif defined(__OPENCL_VERSION__)

typedef ulong u64;

#define KERNEL __kernel void
#define FN static inline
#define GLOBAL __global
#define THREAD ((u32)get_global_id(0))
#define THREADS ((u32)get_global_size(0))
#define UNROLLED _Pragma("unroll")
#define IN_PAIRS _Pragma("unroll 2")
#define ROLLED _Pragma("unroll 1")
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define ATOMIC_ADD atomic_add
#define ATOMIC_MAX atomic_max
#define POPCOUNT popcount

#if defined(__AMDGCN__) && defined(__has_builtin)
#if __has_builtin(__builtin_amdgcn_perm)  // it takes a byte for each place, and not a hex digit
#define SPREAD(d) (((d) & 7) | ((d) & 0x70) << 4 | ((d) & 0x700) << 8 | ((d) & 0x7000) << 12)
#define PERMUTED(out, low, high, places) out = __builtin_amdgcn_perm(high, low, SPREAD(places))
#endif
#endif

// OpenCL has functions of these names, which some of its compilers define as macros.
#undef cross
#undef shuffle
#undef step
#define cross own_cross
#define shuffle own_shuffle
#define step own_step

#else  // a CPU's C compiler, for the tests

#include <stdbool.h>

typedef unsigned long long u64;

_Thread_local u32 THREAD, THREADS;

#define KERNEL void
#define FN static inline
#define GLOBAL
#define UNROLLED
#define IN_PAIRS
#define ROLLED
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define ATOMIC_ADD(place, value) ((*(place) += (value)) - (value))
#define POPCOUNT __builtin_popcount

FN u32 ATOMIC_MAX(u32 *place, u32 value) {
    u32 old = *place;
    *place = old > value ? old : value;
    return old;
}

#endif

// Reads a counter that other threads are changing. The value may be out of date.
#ifndef PEEK
#define PEEK(place) (*(GLOBAL const volatile u32 *)(place))
#endif

// Takes each bit from `one` where `mask` has a 1, and from `other` elsewhere. AMD's cards have an
// instruction for that. The empty `asm` stops their compiler from taking it apart, which would make
// breeding's code a quarter longer.
FN u32 selected(u32 mask, u32 one, u32 other) {
    u32 bits = other ^ (mask & (one ^ other));
#ifdef __AMDGCN__
    __asm__("" : "+v"(bits));
#endif
    return bits;
}

// Applies any function of three bits to whole words. `table` is its result on 0xF0, 0xCC and 0xAA.
// `c_source` defines a macro for each table, as in `TABLE_0xe4`.
#ifndef GATE
#define GATE(out, table, a, b, c) out = TABLE_##table(a, b, c)
#endif

// Picks four of the eight bytes of `low` and `high`. Each hex digit of `places` names one, 0 to 7.
FN u32 permuted(u32 low, u32 high, u32 places) {
    u32 chosen = 0;
#ifdef PERMUTED
    PERMUTED(chosen, low, high, places);
#else
    u64 both = low | (u64)high << 32;
    for (int byte = 0; byte < 4; byte++)
        chosen |= (u32)(both >> 8 * (places >> 4 * byte & 7) & 255) << 8 * byte;
#endif
    return chosen;
}

// Both shifts return 0 unless `bits` is 0 to 63.
FN u64 shifted_left(u64 word, u32 bits) {
#ifdef SHIFTED_LEFT
    SHIFTED_LEFT(word, word, bits);
    return word;
#else
    return bits < 64 ? word << bits : 0;
#endif
}

FN u64 shifted_right(u64 word, u32 bits) {
#ifdef SHIFTED_RIGHT
    SHIFTED_RIGHT(word, word, bits);
    return word;
#else
    return bits < 64 ? word >> bits : 0;
#endif
}

// Returns `total` plus each byte of `values` times the matching signed byte of `weights`.
FN u32 weighted_sum(u32 values, u32 weights, u32 total) {
#ifdef WEIGHTED_SUM
    WEIGHTED_SUM(total, values, weights, total);
#else
    for (int bits = 0; bits < 32; bits += 8)
        total += (u8)(values >> bits) * (signed char)(weights >> bits);
#endif
    return total;
}

FN int least_of(int one, int other) { return one < other ? one : other; }
