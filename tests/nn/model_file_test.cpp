#include "nn/model_file.hpp"

#include "common/crypto.hpp"
#include "tests/errors.hpp"
#include "tests/fuzz.hpp"
#include "tests/nn/random_models.hpp"

namespace brood::nn {
namespace {

/// A model's file with another header and a checksum that fits, as a hostile worker could write it.
std::string with_header(const std::string& file, const std::string& header) {
  const std::size_t end = file.find('\n');
  const std::string bytes = header + file.substr(end, file.size() - end - 64);
  return bytes + sha256(bytes);
}

std::string with_header_value(const std::string& file, const char* pointer, Json value) {
  Json header = Json::parse(file.substr(0, file.find('\n')));
  header[Json::json_pointer(pointer)] = std::move(value);
  return with_header(file, to_text(header));
}

Model small_classifier() {
  Network network;
  const LayerId features = network.convolve(network.image({4, 4, 1}), 2, 3, 1);
  network.add_output("probabilities", network.softmax(network.dense(features, 3)));
  Random random(1);
  return with_random_parameters(network, random);
}

TEST(ModelFile, KeepsEveryKindOfModelExactly) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const Model model = seed < 45 ? random_model(seed) : random_image_model(seed);
    const Model read = unpack(pack(model));
    EXPECT_EQ(pack(read), pack(model)) << seed;
    EXPECT_EQ(read.description, model.description);
    Random random(seed);
    const auto inputs = random_inputs(model.network, 2, random);
    EXPECT_EQ(forward(read, inputs), forward(model, inputs)) << seed;
  }
}

TEST(ModelFile, OfFormatOneStaysReadable) {
  std::string file =
      R"({"kind":"model","format":1,"description":{},"outputs":[{"name":"sum","layer":2}],"layers":[)"
      R"({"kind":"values","name":"row","shape":[1,1,2]},)"
      R"({"kind":"dense","sources":[0],"shape":[1,1,1]},)"
      R"({"kind":"finish","sources":[1],"shape":[1,1,1],"affine":"bias","activation":"relu",)"
      R"("pooling":"none","dropout":0}]})"
      "\n";
  constexpr std::array<float, 3> weights{2, 3, -1};
  file.append(reinterpret_cast<const char*>(weights.data()), sizeof weights);
  EXPECT_EQ(forward(unpack(file + sha256(file)), {Values{10, 100, -1, 0}}).at(0), Values({319, 0}));
}

TEST(ModelFile, IsRefusedAfterAnyDamage) {
  const std::string file = pack(small_classifier());
  Random random(2);
  for (int round = 0; round < 500; ++round) {
    const std::string other = damaged(file, random);
    if (other == file) continue;
    EXPECT_THROW(unpack(other), Error);
  }
  EXPECT_ERROR(unpack(file.substr(0, file.size() - 1)), Error, "damaged or cut short");
  EXPECT_ERROR(unpack(""), Error, "no file of model");
}

TEST(ModelFile, WithAnyHeaderIsRefusedOrRuns) {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    const std::string file = pack(random_model(seed));
    const FuzzCounts counts =
        fuzz(file.substr(0, file.find('\n')), 400, [&](const std::string& header) {
          const Model model = unpack(with_header(file, header));
          Random random(seed);
          forward(model, random_inputs(model.network, 1, random));
        });
    EXPECT_GT(counts.accepted, 0);
    EXPECT_GT(counts.refused, 200);
  }
}

TEST(ModelFile, SaysWhatIsWrongWithIt) {
  const std::string file = pack(small_classifier());
  const auto read = [&](const char* pointer, Json value) {
    unpack(with_header_value(file, pointer, std::move(value)));
  };
  EXPECT_ERROR(read("/format", 3), Error, "Upgrade brood");
  EXPECT_ERROR(read("/layers/0/band", {2'000'000'000, 1}), Error, "has no band");
  EXPECT_ERROR(read("/layers/1/sources/0", 1), Error, "no layer 1 to read");
  EXPECT_ERROR(read("/layers/1/kind", "lstm"), Error, "`lstm` is unknown");
  EXPECT_ERROR(read("/layers/1/stride", 0), Error, "from 1 to 256");
  EXPECT_ERROR(read("/layers/1/kernel", -3), Error, "-3 is no size");
  EXPECT_ERROR(read("/layers/0/shape", {2'000'000'000, 2'000'000'000, 1}), Error, "cannot be");
  EXPECT_ERROR(read("/layers/0/shape", {9000, 9000, 1}), Error, "ends too early");
  EXPECT_ERROR(read("/layers/2/shape/2", 2), Error, "more weights");
  EXPECT_ERROR(read("/outputs", Json::array()), Error, "no output");
  EXPECT_ERROR(read("/outputs/0/name", "a;b"), Error, "lower-case letters");
  EXPECT_ERROR(read("/layers", 5), Error, "malformed header");
  EXPECT_ERROR(unpack(with_header(file, std::string(50'000, '[') + std::string(50'000, ']'))),
               Error, "nested");
}

TEST(ModelFile, CannotAskForEndlessMemoryWithFewWeights) {
  Network network;
  network.add_output("map", network.convolve(network.image({8, 8, 1}), 2, 1, 1));
  Random random(3);
  const std::string file = pack(with_random_parameters(network, random));
  EXPECT_ERROR(unpack(with_header_value(file, "/layers/0/shape", {30'000, 30'000, 1})), Error,
               "too large");
}

}  // namespace
}  // namespace brood::nn
