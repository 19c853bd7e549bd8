// atomicAdd and its kin. The versions for a block and for the system are the device's.
#pragma once

#define GPUSIM_ATOMIC(name, T, update)               \
  GPUSIM_DEVICE T name(T* place, T value) {          \
    return update;                                   \
  }                                                  \
  GPUSIM_DEVICE T name##_block(T* place, T value) {  \
    return update;                                   \
  }                                                  \
  GPUSIM_DEVICE T name##_system(T* place, T value) { \
    return update;                                   \
  }

#define GPUSIM_COMPARE_AND_SWAP(name, T)                                          \
  GPUSIM_DEVICE T name(T* place, T expected, T value) {                           \
    __atomic_compare_exchange_n(place, &expected, value, false, __ATOMIC_RELAXED, \
                                __ATOMIC_RELAXED);                                \
    return expected;                                                              \
  }

#define GPUSIM_INTEGER_ATOMICS(T)                                                   \
  GPUSIM_ATOMIC(atomicAdd, T, __atomic_fetch_add(place, value, __ATOMIC_RELAXED))   \
  GPUSIM_ATOMIC(atomicSub, T, __atomic_fetch_add(place, -value, __ATOMIC_RELAXED))  \
  GPUSIM_ATOMIC(atomicAnd, T, __atomic_fetch_and(place, value, __ATOMIC_RELAXED))   \
  GPUSIM_ATOMIC(atomicOr, T, __atomic_fetch_or(place, value, __ATOMIC_RELAXED))     \
  GPUSIM_ATOMIC(atomicXor, T, __atomic_fetch_xor(place, value, __ATOMIC_RELAXED))   \
  GPUSIM_ATOMIC(atomicMin, T, __atomic_fetch_min(place, value, __ATOMIC_RELAXED))   \
  GPUSIM_ATOMIC(atomicMax, T, __atomic_fetch_max(place, value, __ATOMIC_RELAXED))   \
  GPUSIM_ATOMIC(atomicExch, T, __atomic_exchange_n(place, value, __ATOMIC_RELAXED)) \
  GPUSIM_COMPARE_AND_SWAP(atomicCAS, T)                                             \
  GPUSIM_COMPARE_AND_SWAP(atomicCAS_block, T)                                       \
  GPUSIM_COMPARE_AND_SWAP(atomicCAS_system, T)

GPUSIM_INTEGER_ATOMICS(int)
GPUSIM_INTEGER_ATOMICS(unsigned)
GPUSIM_INTEGER_ATOMICS(long long)
GPUSIM_INTEGER_ATOMICS(unsigned long long)
GPUSIM_ATOMIC(atomicInc, unsigned, __nvvm_atom_inc_gen_ui(place, value))
GPUSIM_ATOMIC(atomicDec, unsigned, __nvvm_atom_dec_gen_ui(place, value))
GPUSIM_ATOMIC(atomicAdd, float, __nvvm_atom_add_gen_f(place, value))
GPUSIM_ATOMIC(atomicAdd, double, __nvvm_atom_add_gen_d(place, value))
GPUSIM_ATOMIC(atomicExch, float,
              __builtin_bit_cast(float, atomicExch((int*)place, __builtin_bit_cast(int, value))))
