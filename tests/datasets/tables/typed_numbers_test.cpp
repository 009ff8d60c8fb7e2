#include "datasets/tables/typed_numbers.hpp"

#include <gtest/gtest.h>

#include "common/errors.hpp"

namespace brood {
namespace {

std::optional<double> typed_among(std::string_view text,
                                  std::initializer_list<std::string_view> others = {}) {
  TypedNumbers numbers;
  for (const std::string_view other : others) numbers.learn(other);
  numbers.learn(text);
  return numbers.read(text);
}

TEST(TypedNumbers, ANumberWithOneReadingNeedsNoOthers) {
  EXPECT_EQ(typed_among("0,125", {"0.5"}), 0.125);
  EXPECT_EQ(typed_among("2.5", {"0,5"}), 2.5);
  EXPECT_EQ(typed_among("-1,234.5"), -1234.5);
  EXPECT_EQ(typed_among("1.234,5"), 1234.5);
  EXPECT_EQ(typed_among("1,500,000"), 1.5e6);
  EXPECT_EQ(typed_among("12 500"), 12500);
  EXPECT_EQ(typed_among("1e3"), 1000);
  for (const char* text : {"", "fast", "1,2,3", "nan", "1e999"})
    EXPECT_EQ(typed_among(text), std::nullopt) << text;
}

TEST(TypedNumbers, TheOtherNumbersDecideBetweenDecimalsAndThousands) {
  EXPECT_EQ(typed_among("1,250", {"950.5"}), 1250);
  EXPECT_EQ(typed_among("1,250", {"950,5"}), 1.25);
  EXPECT_EQ(typed_among("1.250", {"950,5"}), 1250);
  EXPECT_EQ(typed_among("1.250", {"950"}), 1.25);
  EXPECT_THROW(typed_among("1,250", {"950", "1,100"}), Misuse);
  EXPECT_THROW(typed_among("1,250", {"0.5", "0,5"}), Misuse);
}

}  // namespace
}  // namespace brood
