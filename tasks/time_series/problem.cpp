#include "common/files.hpp"
#include "common/raw_json.hpp"
#include "tasks/contract/families/graph.hpp"
#include "tasks/time_series/data/loading.hpp"
#include "tasks/time_series/graphs/breeder.hpp"
#include "tasks/time_series/machine/training.hpp"
#include "tasks/time_series/model/legend.hpp"
#include "tasks/time_series/model/model.hpp"
#include "tasks/time_series/testing.hpp"
#include "tasks/time_series/time_series.hpp"
#include "tasks/time_series/use/use.hpp"
#include "tasks/time_series/verdict.hpp"
#include "tasks/time_series/views.hpp"

namespace brood::series {
namespace {

class TimeSeries : public GraphProblem {
 public:
  TimeSeries(const Json& settings, const Json& summary)
      : columns_(summary.at("columns")),
        breeder_(settings, columns_),
        sparse_fit_(summary.value("sparse_fit", std::vector<double>())),
        details_(settings.get<datasets::RecordingFormat>()) {
    for (const char* fit : {"linear_fit", "lagged_fit"}) {
      if (summary.contains(fit)) details_[fit] = summary[fit];
    }
    for (const char* split : {"validation", "test"}) details_[split] = settings.at(split);
    details_.update(summary.value("training_files", Json::object()));
  }

  Genome breed(const Json& order, Random& random) const override {
    return breeder_.breed(order, random).to_json();
  }

  std::optional<Genome> fitted_graph() const override {
    const auto graph = sparse_fit_.empty() ? breeder_.start() : breeder_.graph_of_fit(sparse_fit_);
    return graph ? std::make_optional(graph->to_json()) : std::nullopt;
  }

  std::size_t parts_of(std::string_view text) const override { return Graph::parts_in(text); }

  Genome random(Random& random) const override { return breed_unnumbered({}, 3, random); }
  Genome mutate(Genome genome, int mutations, Random& random) const override {
    return breed_unnumbered(Json::array_t(1, genome), mutations, random);
  }
  Genome cross(const Genome& first, const Genome& second, Random& random) const override {
    return breed_unnumbered({first, second}, 0, random);
  }

  void check_rewritten(std::string_view text) const override {
    if (Graph::parts_in(text) == 0) throw Error("its graph is empty");
    // That has read its three strings. Anything else might be a NaN, which cannot be stored.
    if (raw_json::Object(text).members().size() > 3) parse_json(text, "the genome");
  }

  Json test_metrics(const Genome& genome, const DataFiles& data) const override {
    return test_with_gain(Graph::from(genome), data, details_);
  }

  std::string headline(const Genome& genome, const DataFiles& data) const override {
    return columns_.holds_readings() ? headline_of(Graph::from(genome), data) : "";
  }

  std::optional<std::string> shortfall(const Json& metrics, std::string_view split) const override {
    return shortfall_on(fmt::format("the {} split", split), metrics);
  }

  Json view(std::string_view name, const Genome& genome, const Viewing& viewing) const override {
    if (name == "graph") return graph_view(Graph::from(genome), columns_);
    return forecast_view(Graph::from(genome), Recordings::unpack(read_file(viewing.data.training)),
                         viewing.part, viewing.from);
  }

  std::optional<nn::Model> model_of(const Genome& genome, const DataFiles& data) const override {
    const Graph graph = Graph::from(genome);
    nn::Model model = series::model_of(graph, columns_, details_);
    std::optional<Calibration> calibration;
    if (columns_.holds_readings()) {
      calibration.emplace(graph, data);
      model.description["bands"] = calibration->bands;
    }
    model.legend = legend_of(model, columns_, calibration);
    return model;
  }

 private:
  /// For an algorithm that hands out no classes. Crossover bears the rare clash of two.
  Genome breed_unnumbered(Json::array_t parents, int mutations, Random& random) const {
    const auto residue = static_cast<Innovation>(1 + random.below(Innovations::classes - 1));
    return breed(BreedingPlan{std::move(parents), mutations, residue}.to_json(), random);
  }

  Columns columns_;
  Breeder breeder_;
  std::vector<double> sparse_fit_;  // Only studies of version 0.4 have one.
  Json details_;  // What a model must know to read files, and to be compared with the baseline.
};

Declaration series_settings() {
  return {
      Setting::names("outputs", {}, 32, "The columns to forecast."),
      Setting::names("inputs", {}, 256,
                     "The columns to forecast from. Without any, all that hold numbers."),
      Setting::integer("horizon", 1, 1, 1e6, "How many rows ahead."),
      Setting::names("validation", {}, 10'000,
                     "The files, sensors or runs that choose among networks."),
      Setting::names("test", {}, 10'000, "Those that judge the chosen one."),
      Setting::choice("decimal_mark", {"auto", "point", "comma"},
                      "How to read 1,234, where the file leaves that open."),
      Setting::text("time_column", "auto", 1, 200,
                    "The stamps' column, or none to take the rows as they come."),
      Setting::text("sensor_column", "auto", 1, 200,
                    "The column that tells several sensors apart, or none."),
      Setting::names("missing", {"auto"}, 256,
                     "What the logger writes for no reading, such as -200, or CO2=0 for one "
                     "column; or none. With auto, a likely code stops the search."),
      Setting::flag("clock", true,
                    "Whether the hour of the day and the day of the week may be inputs."),
      Setting::names("cells", hidden_cell_names(), 8, "The kinds of hidden node."),
      Setting::integer("max_parts", 300, 1, 5000, "How many nodes and edges a graph may gain."),
      Setting::integer("epochs", 5, 0, 1000,
                       "That each child trains on from its parents' weights."),
      Setting::real("learning_rate", 0.004, 1e-6, 1, "Adam's."),
  };
}

}  // namespace

ProblemKind problem_kind() {
  return {.name = "time_series",
          .help = "Evolves a recurrent network that forecasts columns of CSV files.",
          .settings = series_settings(),
          .make = [](const Json& settings, const Json& summary) -> std::unique_ptr<Problem> {
            return std::make_unique<TimeSeries>(settings, summary);
          },
          .load_data = [](const Json& settings, const fs::path& path,
                          const fs::path&) { return load_series(settings, path); },
          .fingerprint_of = fingerprint_of_series,
          .audit = audit_series,
          .algorithm = [](const Json&) { return std::string("examm"); },
          .fitness_split = "validation",
          .export_file = "forecaster.onnx",
          .views = {"graph", "forecast"},
          .predict = predict,
          .evaluate = evaluate};
}

}  // namespace brood::series
