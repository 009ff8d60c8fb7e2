#include <fmt/ranges.h>

#include <ranges>

#include "common/files.hpp"
#include "tasks/contract/graph_problem.hpp"
#include "tasks/contract/interfaces/display.hpp"
#include "tasks/contract/interfaces/models.hpp"
#include "tasks/contract/interfaces/search.hpp"
#include "tasks/time_series/breeding.hpp"
#include "tasks/time_series/loading.hpp"
#include "tasks/time_series/model.hpp"
#include "tasks/time_series/time_series.hpp"
#include "tasks/time_series/training.hpp"
#include "tasks/time_series/use/use.hpp"
#include "tasks/time_series/views.hpp"

namespace brood::series {
namespace {

std::vector<std::string> hidden_cell_names() {
  std::vector<std::string> names;
  for (const CellKind& kind : cell_kinds | std::views::drop(static_cast<int>(Cell::simple)))
    names.emplace_back(kind.name);
  return names;
}

std::vector<Cell> cells_named(const Json& names) {
  std::vector<Cell> cells;
  for (const Json& name : names) {
    const std::string known = checked(Setting::choice("cells", hidden_cell_names(), ""), name);
    cells.push_back(static_cast<Cell>(std::ranges::find(cell_kinds, known, &CellKind::name) -
                                      cell_kinds.begin()));
  }
  if (cells.empty()) throw SettingError("cells", "must name at least one");
  return cells;
}

class TimeSeries : public GraphProblem,
                   public RewritesGenomes,
                   public TestsGenomes,
                   public HoldsWeights,
                   public HasViews,
                   public GenomeIsModel {
 public:
  TimeSeries(const Json& settings, const Json& summary)
      : columns_(summary.at("columns")),
        cells_(cells_named(settings.at("cells"))),
        max_parts_((columns_.inputs.size() + 1) * (columns_.outputs.size() + 1) - 1 +
                   settings.at("max_parts").get<std::size_t>()),
        details_(settings.get<datasets::RecordingFormat>()) {
    for (const char* fit : {"linear_fit", "lagged_fit"}) {
      if (summary.contains(fit)) details_[fit] = summary[fit];
    }
  }

  Genome breed(const Json& order, Random& random) const override {
    const Json& parents = order.at("parents");
    const Graph first = parents.empty()
                            ? first_graph(static_cast<int>(columns_.inputs.size()),
                                          static_cast<int>(columns_.outputs.size()), random)
                            : Graph::from(parents[0]);
    Graph child =
        parents.size() > 1 ? series::cross(first, Graph::from(parents[1]), random) : first;
    Innovations innovations(order.at("class"));
    for (int left = order.at("mutations"); left > 0;) {
      const auto mutation = static_cast<Mutation>(random.below(mutation_count));
      left -= series::mutate(child, mutation, cells_, innovations, random) ? 1 : 0;
    }
    if (child.parts() > max_parts_) prune(child);
    return (child.parts() > max_parts_ ? first : child).to_json();
  }

  std::size_t parts_of(const Genome& genome) const override { return Graph::parts_in(genome); }

  Genome random(Random& random) const override { return breed_unnumbered({}, 3, random); }
  Genome mutate(Genome genome, int mutations, Random& random) const override {
    return breed_unnumbered(Json::array_t(1, genome), mutations, random);
  }
  Genome cross(const Genome& first, const Genome& second, Random& random) const override {
    return breed_unnumbered({first, second}, 0, random);
  }

  void check_rewritten(const Genome& genome) const override {
    if (Graph::parts_in(genome) == 0) throw Error("its graph is empty");
  }

  Json test_metrics(const Genome& genome, const DataFiles& data) const override {
    if (!data.test) return nullptr;
    return score(Graph::from(genome), Recordings::unpack(read_file(*data.test)));
  }

  std::vector<std::string> views() const override { return {"graph", "forecast"}; }
  Json view(std::string_view name, const Genome& genome, const Viewing& viewing) const override {
    if (name == "graph") return graph_view(Graph::from(genome), columns_);
    return forecast_view(Graph::from(genome), Recordings::unpack(read_file(viewing.data.training)),
                         viewing.part, viewing.from);
  }

  nn::Model model_of(const Genome& genome) const override {
    return series::model_of(Graph::from(genome), columns_, details_);
  }
  std::string legend() const override {
    return fmt::format(
        "row: {}, as in the files.\nforecast: {}, {} ahead.\n"
        "state: zeros at first, and then the last step's next_state. Give the first row {} times "
        "more, to fill it.\n",
        fmt::join(columns_.inputs | std::views::transform(&Columns::Input::name), ", "),
        fmt::join(columns_.outputs | std::views::transform(&Columns::Output::name), ", "),
        columns_.horizon == 1 ? "one row" : fmt::format("{} rows", columns_.horizon), warm_up);
  }

 private:
  /// For an algorithm that hands out no classes. Crossover bears the rare clash of two.
  Genome breed_unnumbered(Json::array_t parents, int mutations, Random& random) const {
    const auto residue = static_cast<Innovation>(1 + random.below(Innovations::classes - 1));
    return breed(Order{std::move(parents), mutations, residue}.to_json(), random);
  }

  Columns columns_;
  std::vector<Cell> cells_;
  std::size_t max_parts_;
  Json details_;  // What a model must know to read files, and to be compared with the baseline.
};

Declaration series_settings() {
  return {
      Setting::names("outputs", {}, 32, "The columns to forecast."),
      Setting::names("inputs", {}, 256,
                     "The columns to forecast from. Without any, all that hold numbers."),
      Setting::integer("horizon", 1, 1, 1e6, "How many rows ahead."),
      Setting::names("validation", {}, 10'000, "The files that choose among networks."),
      Setting::names("test", {}, 10'000, "The files that judge the chosen one."),
      Setting::choice("decimal_mark", {"auto", "point", "comma"},
                      "How to read 1,234, where the file leaves that open."),
      Setting::text("time_column", "auto", 1, 200,
                    "The stamps' column, or none to take the rows as they come."),
      Setting::text("sensor_column", "auto", 1, 200,
                    "The column that tells several sensors apart, or none."),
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
          .audit = audit_series,
          .algorithm = [](const Json&) { return std::string("examm"); },
          .fitness_split = "validation",
          .export_file = "forecaster.onnx",
          .predict = predict,
          .evaluate = evaluate};
}

}  // namespace brood::series
