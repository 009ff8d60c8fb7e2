// Prints the GFLOP/s of one core's multiply-adds, with AVX-512 unless the argument is `AVX2`.
#include <immintrin.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <string_view>

namespace {

constexpr int repeats = 1'000'000;
/// Enough independent sums to hide the latency of a multiply-add.
constexpr int chains = 12;

/// Only inlined into a function with the right target does it compile.
template <class Vector>
[[gnu::always_inline]] inline void multiply_and_add() {
  Vector sums[chains] = {};  // NOLINT(modernize-avoid-c-arrays): std::array drops the vector's attributes.
  const Vector factor = {};
  for (int i = 0; i < repeats; ++i) {
#pragma GCC unroll chains
    for (Vector& sum : sums) {
      Vector value = sum;
      asm volatile("vfmadd231ps %1, %1, %0" : "+v"(value) : "v"(factor));
      sum = value;
    }
  }
}

[[gnu::target("avx2,fma")]] void run_avx2() { multiply_and_add<__m256>(); }
[[gnu::target("avx512f")]] void run_avx512() { multiply_and_add<__m512>(); }

}  // namespace

int main(int count, char** words) {
  const bool is_avx2 = count > 1 && std::string_view(words[1]) == "AVX2";
  const double operations = 2.0 * (is_avx2 ? 8 : 16) * chains * repeats;
  double best = 0;
  for (int attempt = 0; attempt < 50; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    is_avx2 ? run_avx2() : run_avx512();
    const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
    best = std::max(best, operations / taken.count());
  }
  std::cout << best << '\n';
}
