#include "producer/api/api.hpp"
#include "producer/api/messages.hpp"

namespace brood::producer {

http::Response Api::list_populations(const http::Request&) {
  return answer({{"populations", populations()}});
}

http::Response Api::add_population(const http::Request& request) {
  PopulationId id = 0;
  open_study().steer([&](Algorithm& algorithm) {
    id = algorithm.set_population(std::nullopt, object_in(request));
  });
  return answer(population(id), 201);
}

http::Response Api::get_population(const http::Request& request) {
  return answer(population(id_in(request)));
}

http::Response Api::patch_population(const http::Request& request) {
  const PopulationId id = population(id_in(request)).at("id");
  open_study().steer(
      [&](Algorithm& algorithm) { algorithm.set_population(id, object_in(request)); });
  return answer(population(id));
}

http::Response Api::delete_population(const http::Request& request) {
  const PopulationId id = population(id_in(request)).at("id");
  open_study().steer([&](Algorithm& algorithm) { algorithm.remove_population(id); });
  return {.status = 204};
}

Json Api::populations() {
  Json all = Json::array();
  for (auto rows = reader_.database().query(
           "SELECT id, settings, members FROM populations WHERE NOT removed");
       rows.next();) {
    all.push_back({{"id", rows.integer(0)},
                   {"settings", Json::parse(rows.text(1))},
                   {"members", Json::parse(rows.text(2))}});
  }
  return all;
}

Json Api::population(PopulationId id) {
  for (Json& found : populations()) {
    if (found.at("id") != id) continue;
    // Not so where the members are only parts of individuals.
    found["has_individuals"] =
        !found["members"].empty() &&
        reader_.database().integer(
            "SELECT count(*) FROM individuals WHERE population = ? AND id = ?", id,
            found["members"][0].at("id").get<IndividualId>()) != 0;
    Json& history = found["history"] = Json::array();
    for (auto rows =
             reader_.database().query("SELECT seconds, size, minimum, median, maximum FROM "
                                      "population_samples WHERE population = ? ORDER BY seconds",
                                      id);
         rows.next();) {
      history.push_back({{"seconds", rows.real(0)},
                         {"size", rows.integer(1)},
                         {"minimum", rows.real(2)},
                         {"median", rows.real(3)},
                         {"maximum", rows.real(4)}});
    }
    return found;
  }
  throw http::StatusError(404, "there is no population {}", id);
}

}  // namespace brood::producer
