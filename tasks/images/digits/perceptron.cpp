#include "tasks/images/digits/perceptron.hpp"

#include "tasks/contract/settings.hpp"

namespace brood::digits {

Perceptron Perceptron::from(Json genome) {
  Perceptron own{.hidden = {}};
  if (!is_one(genome) || !genome["hidden"].is_array() ||
      genome["hidden"].size() > max_hidden_layers)
    throw Misuse("hidden must be a list of up to {} widths", max_hidden_layers);
  for (const Json& width : genome["hidden"])
    own.hidden.push_back(
        checked(Setting::integer("a width in hidden", 1, 1, max_width, ""), width));
  genome.erase("hidden");
  const Json genes = resolve({Setting::real("learning_rate", own.learning_rate, 1e-7, 1, ""),
                              Setting::real("weight_decay", own.weight_decay, 0, 1, ""),
                              Setting::integer("batch_size", own.batch_size, 1, 65'536, ""),
                              Setting::integer("epochs", own.epochs, 1, max_epochs, "")},
                             genome);
  own.learning_rate = genes["learning_rate"];
  own.weight_decay = genes["weight_decay"];
  own.batch_size = genes["batch_size"];
  own.epochs = genes["epochs"];
  return own;
}

Json Perceptron::to_json() const {
  return {{"hidden", hidden},
          {"learning_rate", learning_rate},
          {"weight_decay", weight_decay},
          {"batch_size", batch_size},
          {"epochs", epochs}};
}

Widths Perceptron::widths(Shape input, std::size_t classes) const {
  Widths all{static_cast<std::int64_t>(input.size())};
  all.insert(all.end(), hidden.begin(), hidden.end());
  all.push_back(static_cast<std::int64_t>(classes));
  return all;
}

Json Perceptron::layers(Shape input, std::size_t classes) const {
  Json all = Json::array();
  const auto add = [&](const char* name, const char* details, Json shape, std::int64_t macs,
                       std::int64_t biases) {
    all.push_back({{"name", name},
                   {"details", details},
                   {"shape", std::move(shape)},
                   {"macs", macs},
                   {"weights", macs + biases}});
  };
  add("input", input.channels == 1 ? "gray" : "colour", {input.height, input.width, input.channels},
      0, 0);
  const Widths sizes = widths(input, classes);
  for (std::size_t i = 1; i < sizes.size(); ++i) {
    const bool is_last = i + 1 == sizes.size();
    add(is_last ? "output" : "dense", is_last ? "softmax" : "relu", {1, 1, sizes[i]},
        sizes[i - 1] * sizes[i], sizes[i]);
  }
  return all;
}

}  // namespace brood::digits
