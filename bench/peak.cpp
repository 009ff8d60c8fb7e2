// Prints the GFLOP/s of one core's multiply-adds, with AVX-512 unless the argument is `AVX2`.
#include <algorithm>
#include <chrono>
#include <iostream>
#include <string_view>

namespace {

constexpr int repeats = 1'000'000;
/// Enough independent sums to hide the latency of a multiply-add.
constexpr int chains = 12;

/// The compiler cannot know its value, and so computes every sum.
volatile float unknown = 0.5F;

/// It is compiled for the instruction set of the function that it is inlined into.
template <int Floats>
[[gnu::always_inline]] inline void multiply_and_add() {
  using Vector [[gnu::vector_size(Floats * sizeof(float))]] = float;
  const Vector factor = Vector{} + unknown;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array would drop the size of the vector.
  Vector sums[chains];
  for (Vector& sum : sums) sum = factor + unknown;
  for (int i = 0; i < repeats; ++i) {
#pragma GCC unroll chains
    for (Vector& sum : sums) sum = sum * factor + factor;
  }
#pragma GCC unroll chains
  for (const Vector& sum : sums) {
    for (int lane = 0; lane < Floats; ++lane) unknown = sum[lane] / 2;
  }
}

[[gnu::target("avx2,fma")]] void run_avx2() { multiply_and_add<8>(); }
[[gnu::target("avx512f")]] void run_avx512() { multiply_and_add<16>(); }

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
