// An assertion on what an error says.
#pragma once

#include <gmock/gmock.h>

#define EXPECT_ERROR(statement, Type, words) \
  EXPECT_THAT([&] { statement; }, testing::ThrowsMessage<Type>(testing::HasSubstr(words)))
