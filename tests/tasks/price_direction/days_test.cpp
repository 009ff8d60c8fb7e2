#include <gtest/gtest.h>

#include <algorithm>

#include "common/random.hpp"
#include "tasks/price_direction/days.hpp"

namespace brood::prices {
namespace {

int plain_hits(const std::vector<double>& closes, int first, const std::vector<float>& weights) {
  int hits = 0;
  for (int day = first; day + 1 < std::ssize(closes); ++day) {
    std::vector<double> outputs(weights.end() - 3, weights.end());
    for (auto unit = weights.begin(); unit + 3 != weights.end(); unit += 54) {
      double sum = unit[50];
      for (int back = 0; back < std::min(50, day); ++back)
        sum += unit[49 - back] * (closes[day - back] - closes[day - back - 1]) / 2;
      for (int move = 0; move < 3; ++move) outputs[move] += unit[51 + move] * std::tanh(sum);
    }
    const double ratio = closes[day + 1] / closes[day];
    const int move = ratio > 1.01 ? 0 : ratio < 0.99 ? 1 : 2;
    hits += std::ranges::max_element(outputs) - outputs.begin() == move ? 1 : 0;
  }
  return hits;
}

TEST(Days, TheRewardIsThatOfAPlainNetworkAtAwkwardSizes) {
  Random random(2);
  for (int round = 0; round < 20; ++round) {
    std::vector<double> closes{100};
    const int first = round % 2 == 0 ? 0 : random.between(1, 80);
    for (int left = first + random.between(1, 90); left > 0; --left)
      closes.push_back(closes.back() * random.uniform(0.97, 1.03));
    std::vector<float> weights(weight_count(random.between(1, 19)));
    for (float& weight : weights) weight = static_cast<float>(random.normal() / 3);
    const Days days(Days::pack(closes, first, 2));
    EXPECT_DOUBLE_EQ(days.reward(weights) * static_cast<double>(days.size()),
                     plain_hits(closes, first, weights));
  }
}

}  // namespace
}  // namespace brood::prices
