#include <gmock/gmock.h>

#include "nn/export/c/memory.hpp"
#include "nn/export/c/steps.hpp"
#include "nn/export/c/text.hpp"
#include "tests/nn/random_models.hpp"

namespace brood::nn::c {
namespace {

TEST(CExport, AnyFileNameGivesAnIdentifier) {
  for (const auto& [stem, name] : {std::pair{"ball", "ball"},
                                   {"Ball v2.1", "Ball_v2_1"},
                                   {"2026-field", "model_2026_field"},
                                   {"__ball__", "ball"},
                                   {"мяч", "model"},
                                   {"size", "model_size"}})
    EXPECT_EQ(Prefix(stem).name, name);
}

TEST(CExport, FoldsTheInputsScaleAndEveryBatchNormOfAGenomeAndKeepsNoPlaneTwice) {
  Network network;
  network.image({32, 32, 1});
  for (int layer = 0; layer < 6; ++layer)
    network.finish(network.convolve(network.last(), 8, 3, 1),
                   {Affine::batch_norm, Activation::relu});
  network.finish(network.dense(network.last(), 8), {Affine::bias, Activation::relu});
  network.finish(network.last(), {.affine = Affine::batch_norm});
  network.add_output("score", network.dense(network.last(), 1));
  const Plan plan(network, Numbers::floats);
  EXPECT_EQ(plan.steps.size(), 1 + 6 + 2);
  EXPECT_LT(plan.buffer_values, 1.6 * 32 * 32 * 8);
}

TEST(CExport, TheScratchOfConvolutionsDoesNotGrowWithTheHeight) {
  const auto bytes_for = [](int height, Numbers numbers) {
    Network network;
    const LayerId stem = network.convolve(network.image({height, 64, 3}), 8, 3, 2);
    const LayerId coarse = network.convolve(stem, 8, 3, 2);
    network.add_output("map", network.add(network.upsample(coarse, network.shape_of(stem)), stem));
    return Plan(network, numbers).bytes;
  };
  for (const Numbers numbers : {Numbers::floats, Numbers::int8})
    EXPECT_EQ(bytes_for(64, numbers), bytes_for(640, numbers));
}

/// Follows the order, and notes for each value of the scratch whose row was written there last.
void expect_rows_last_until_read(const Plan& plan) {
  using Row = std::pair<NodeId, int>;
  std::vector<Row> scratch(plan.buffer_values, {-1, 0});
  const auto place_of = [&](NodeId node, int y) {
    const Buffer& buffer = plan.buffers[node];
    const std::size_t start =
        buffer.offset + (y + buffer.border_before) % buffer.rows * buffer.row_pitch;
    EXPECT_LE(start + buffer.row_pitch, scratch.size());
    return std::span(scratch).subspan(start, buffer.row_pitch);
  };
  std::vector<int> rows_done(plan.node_count());
  for (const NodeId node : plan.order) {
    const int y = rows_done[node]++ - plan.buffers[node].border_before;
    std::ranges::fill(place_of(node, y), Row(node, y));
    if (y < 0 || y >= plan.buffers[node].shape.height) continue;
    const auto [first, last] = plan.rows_read(node, y);
    for (const StepId source : plan.sources_of(node)) {
      for (int read = first; read <= last; ++read)
        ASSERT_EQ(std::ranges::count(place_of(source, read), Row(source, read)),
                  plan.buffers[source].row_pitch);
    }
  }
  EXPECT_EQ(rows_done.back(), plan.buffers.back().shape.height);
}

TEST(CExport, NoRowIsReadBeforeItIsWrittenOrAfterAnotherTookItsPlace) {
  for (std::uint64_t seed = 0; seed < 90; ++seed) {
    SCOPED_TRACE(seed);
    expect_rows_last_until_read(Plan(random_model(seed).network, Numbers::floats));
    if (seed < 30)
      expect_rows_last_until_read(Plan(random_image_model(seed).network, Numbers::int8));
  }
}

TEST(CExport, TheStatedBytesOfWeightsAreThoseThatArePrinted) {
  Random random(1);
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    for (const Model& model :
         {random_model(seed), with_random_calibration(random_image_model(seed), random)}) {
      EXPECT_EQ(Memory::of(model).weight_bytes,
                PrintedSteps(Plan(model.network, numbers_of(model)), model).constants.bytes)
          << seed;
    }
  }
}

}  // namespace
}  // namespace brood::nn::c
