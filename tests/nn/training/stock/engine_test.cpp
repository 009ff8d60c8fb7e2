// The fused engines against libtorch's own operators and autograd.
#include "nn/training/stock/engine.hpp"

#include "tests/nn/training/cases.hpp"

namespace brood::nn {
namespace {

using Engines = OnEachInstructionSet;
INSTANTIATE_TEST_SUITE_P(On, Engines, instruction_sets(),
                         [](const auto& set) { return hwy::TargetName(set.param); });

TEST_P(Engines, TheFusedEngineTrainsAsLibtorchDoes) {
  prepare_process(1, "cpu");
  for (int number = 0; number < 100; ++number) {
    SCOPED_TRACE(number);
    TrainingCase test(number);
    test.load_batch(0.1F);
    const auto fused = make_exact_fused_engine(test.model.network, test.capacity);
    const auto stock = engine_maker({.stock = true})(test.model.network, test.capacity);
    // The second pass finds the first one's gradients in its buffers.
    for (int pass = 0; pass < 2; ++pass) {
      Parameters own = test.model.parameters;
      std::vector<float> gradients;
      std::vector<float> expected;
      const double loss = test.learn(*stock, test.model.parameters, expected);
      EXPECT_NEAR(test.learn(*fused, own, gradients), loss, 1e-4 * loss);
      EXPECT_LT(relative_error(gradients, expected), 1e-3);
      EXPECT_LT(relative_error(own.statistics, test.model.parameters.statistics), 1e-4);
    }
    EXPECT_THAT(test.predict(*fused),
                testing::Pointwise(testing::FloatNear(1e-4), test.predict(*stock)));
  }
}

}  // namespace
}  // namespace brood::nn
