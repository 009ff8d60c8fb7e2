#include "common/raw_json.hpp"

#include "common/json.hpp"
#include "common/wire.hpp"
#include "tests/errors.hpp"
#include "tests/fuzz.hpp"

namespace brood {
namespace {

TEST(RawJson, PassesValuesOnByteForByte) {
  for (const std::string value :
       {"123456789012345678901234567890", "1.10e+400", "NaN", "[-Infinity, Infinity]",
        R"("\ud83d é")", R"({"a":1, "a":2})", "null"}) {
    EXPECT_EQ(raw_json::check(" \n" + value + "\t"), value);
    const std::string object = R"({"x": )" + value + R"( , "y":0})";
    EXPECT_EQ(raw_json::Object(object).at("x"), value);
  }
}

TEST(RawJson, RefusesWhatIsNotOneValue) {
  for (const char* text : {"", "1 2", "[1,]", "{'a':1}", "[1", "\"a\nb\"", "01", "tru", "{} x"}) {
    EXPECT_THROW(raw_json::check(text), Misuse) << text;
  }
}

TEST(RawJson, LimitsDepth) {
  const auto nested = [](int depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_NO_THROW(raw_json::check(nested(raw_json::max_depth)));
  EXPECT_THROW(raw_json::check(nested(raw_json::max_depth + 1)), Misuse);
  EXPECT_THROW(parse_json(nested(100'000), "the file"), Misuse);
}

TEST(RawJson, AgreesWithATreeParserOnDamagedObjects) {
  const FuzzCounts counts =
      fuzz(R"({"type": "a\"b", "payload": {"x": [1, -2.5, true, null, "}"]}, "k": []})", 5000,
           [](const std::string& text) {
             const Json tree = Json::parse(text, nullptr, false);
             if (!tree.is_object() || text.find('\0') != std::string::npos) {
               raw_json::check(raw_json::Object(text).at("payload"));
               return;
             }
             std::optional<raw_json::Object> raw;
             ASSERT_NO_THROW(raw.emplace(text)) << text;
             for (const auto& [key, value] : tree.items())
               EXPECT_EQ(Json::parse(raw->at(key)), value) << text;
           });
  EXPECT_GT(counts.accepted, 200);
  EXPECT_GT(counts.refused, 200);
}

template <class Message>
void expect_stable(const std::string& valid) {
  const FuzzCounts counts = fuzz("[" + valid + "]", 3000, [](const std::string& text) {
    const std::string written = wire::write_all(wire::read_all<Message>(text));
    std::string again;
    EXPECT_NO_THROW(again = wire::write_all(wire::read_all<Message>(written))) << text;
    EXPECT_EQ(again, written);
  });
  EXPECT_GT(counts.accepted, 50);
}

TEST(Wire, WhatIsReadFromDamagedInputIsWrittenAndReadBackUnchanged) {
  expect_stable<wire::TaskSpec>(
      R"({"type":"sum","payload":[1,NaN],"key":"k","max_attempts":2,"timeout_s":1.5,"needs":{"cores":2,"gpu":true}})");
  expect_stable<wire::Offer>(
      R"({"id":"w","name":"desk","types":["a","b"],"slots":2,"has":{"memory_mb":512}})");
  expect_stable<wire::Report>(R"({"lease":"1-2","error":"it \"broke\"\n"})");
}

}  // namespace
}  // namespace brood
