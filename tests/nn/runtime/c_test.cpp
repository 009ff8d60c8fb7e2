#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <set>

#include "common/files.hpp"
#include "common/process.hpp"
#include "nn/export/formats.hpp"
#include "nn/export/onnx.hpp"
#include "nn/runtime/onnx_session.hpp"
#include "tests/nn/random_models.hpp"

namespace brood::nn {
namespace {

struct Toolchain {
  std::string name;
  std::string compile;
  std::uint64_t first_seed;
  std::string emulator = {};
};

void PrintTo(const Toolchain& toolchain, std::ostream* out) { *out << toolchain.name; }

/// Wide enough for whole tiles of pixels and of channels, and for what is left after them.
Model wide_model(Random& random) {
  Network network;
  network.image({6, 27, 3});
  for (const int filters : {40, 20}) {
    network.convolve(network.convolve_depthwise(network.last(), 3, 1), filters, 1, 1);
    network.finish(network.last(), {Affine::batch_norm, Activation::relu});
  }
  network.finish(network.dense(network.last(), 75), {Affine::bias, Activation::tanh});
  network.finish(network.last(), {.affine = Affine::batch_norm});
  network.add_output("scores", network.dense(network.last(), 3));
  return with_random_parameters(std::move(network), random);
}

/// Several models in one program, which prints all of their outputs and states.
class Program {
 public:
  void add(const Model& model, Random& random) {
    const std::string name = fmt::format("m{}", sources_.size());
    export_model(model, sources_.emplace_back(folder_.path() / (name + ".c")));
    includes_ += fmt::format("#include \"{}.h\"\n", name);

    const auto inputs = random_inputs(model.network, 1, random);
    for (const Values& port : OnnxSession(to_onnx(model), name).run(inputs, 1))
      expected.insert(expected.end(), port.begin(), port.end());
    const bool has_state = inputs.size() == 2;
    const std::string call =
        has_state ? fmt::format(
                        "const float in[] = {{{}}}; float state[] = {{{}}};"
                        "{}_step(in, state, out, scratch);",
                        fmt::join(inputs[0], ","), fmt::join(inputs[1], ","), name)
                  : fmt::format("const uint8_t in[] = {{{}}}; {}_run(in, out, scratch);",
                                fmt::join(inputs[0], ","), name);
    // Scratch that is full of NaNs shows up a value that is read before it is written.
    calls_ += fmt::format(
        "{{ float out[M{0}_OUTPUTS]; void* scratch = malloc(M{0}_SCRATCH_BYTES);"
        "memset(scratch, 255, M{0}_SCRATCH_BYTES); {1} free(scratch); print(out, M{0}_OUTPUTS);"
        "{2} }}\n",
        name.substr(1), call, has_state ? fmt::format("print(state, {});", inputs[1].size()) : "");
  }

  Values run(const Toolchain& toolchain) const {
    const fs::path main = folder_.path() / "main.c";
    const fs::path program = folder_.path() / "program";
    write_file(main, "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n" + includes_ +
                         "static void print(const float* values, int count) {"
                         "for (int i = 0; i < count; ++i) printf(\"%.9g \", values[i]); }\n"
                         "int main(void) {\n" +
                         calls_ + "}\n");
    Command compile = split_command(toolchain.compile + " -Wall -Wextra -Wpedantic -Werror");
    compile.insert(compile.end(), sources_.begin(), sources_.end());
    compile.insert(compile.end(), {main, "-lm", "-o", program});
    output_of(compile);
    const Command command =
        toolchain.emulator.empty() ? Command{program} : Command{toolchain.emulator, program};
    std::istringstream printed(output_of(command));
    return {std::istream_iterator<float>(printed), {}};
  }

  Values expected;

 private:
  TemporaryFolder folder_;
  std::vector<fs::path> sources_;
  std::string includes_;
  std::string calls_;
};

class ExportedC : public testing::TestWithParam<Toolchain> {};

TEST_P(ExportedC, HasNoWarningAndGivesWhatOnnxRuntimeDoesForEveryKindOfLayer) {
  Program program;
  Random random(GetParam().first_seed);
  program.add(wide_model(random), random);
  std::set<Layer::Kind> kinds;
  const std::uint64_t first = GetParam().first_seed;
  const auto all_kinds = Layer::all_kinds().size();
  for (auto seed = first; seed < first + 12 || kinds.size() < all_kinds; ++seed) {
    const Model model = random_model(seed);
    for (const Layer& layer : model.network.layers()) kinds.insert(layer.kind);
    program.add(model, random);
  }
  // A level that is off by one is far beyond the tolerance, so all toolchains give the same bits.
  program.add(with_random_calibration(wide_model(random), random), random);
  for (const std::uint64_t next : {0, 1, 2, 4})
    program.add(with_random_calibration(random_image_model(first + next), random), random);
  const Values outputs = program.run(GetParam());
  ASSERT_EQ(outputs.size(), program.expected.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const float value = program.expected[i];
    ASSERT_NEAR(outputs[i], value, 1e-4 * std::max(1.0F, std::abs(value))) << i;
  }
}

const std::string gcc = ".conda/brood/bin/x86_64-conda-linux-gnu-gcc";
const std::string clang = ".conda/c/bin/clang-22";

INSTANTIATE_TEST_SUITE_P(
    With, ExportedC,
    testing::Values(
        Toolchain{"Gcc", gcc + " -std=c99 -O2 -march=native", 0},
        Toolchain{"GccAsCpp", gcc + " -x c++ -std=c++11 -O2", 20},
        Toolchain{
            "Sanitizers",
            gcc + " -std=c99 -march=native -fsanitize=address,undefined -fno-sanitize-recover=all",
            40},
        Toolchain{"NoVectors", gcc + " -std=c99 -O1 -DBROOD_PLAIN_C", 60},
        Toolchain{"Clang", clang + " -std=c99 -O2 -march=native", 80},
        Toolchain{"ClangAsCpp", clang + " -x c++ -std=c++20 -O1 -msse4.2", 100},
        Toolchain{"Arm", ".conda/c/bin/aarch64-conda-linux-gnu-gcc -std=c99 -O2 -static", 120,
                  ".conda/c/bin/qemu-execve-aarch64"},
        Toolchain{"Arm32",
                  "arm-none-eabi-gcc -std=c99 -O1 -mcpu=cortex-a9 -mfpu=neon -mfloat-abi=hard "
                  "--specs=rdimon.specs",
                  140, "qemu-arm"}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace brood::nn
