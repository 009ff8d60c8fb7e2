#include "producer/api/api.hpp"
#include "producer/api/messages.hpp"
#include "producer/store/queries.hpp"

namespace brood::producer {

http::Response Api::list_populations(const http::Request&) {
  return answer({{"populations", populations()}});
}

http::Response Api::add_population(const http::Request& request) {
  PopulationId id = 0;
  open_study().steer([&](SteerableAlgorithm& algorithm) {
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
      [&](SteerableAlgorithm& algorithm) { algorithm.set_population(id, object_in(request)); });
  return answer(population(id));
}

http::Response Api::delete_population(const http::Request& request) {
  const PopulationId id = population(id_in(request)).at("id");
  open_study().steer([&](SteerableAlgorithm& algorithm) { algorithm.remove_population(id); });
  return {.status = 204};
}

Json Api::populations() {
  Json all = Json::array();
  for (const auto& [id, settings, members] : stored_populations(reader_))
    all.push_back({{"id", id}, {"settings", settings}, {"members", members}});
  return all;
}

Json Api::population(PopulationId id) {
  for (Json& found : populations()) {
    if (found.at("id") != id) continue;
    // Not so where the members are only parts of individuals.
    const auto first =
        found["members"].empty() ? std::nullopt : find_row(reader_, found["members"][0].at("id"));
    found["has_individuals"] = first && first->population == id;
    found["history"] = population_samples(reader_, id);
    return found;
  }
  throw http::StatusError(404, "there is no population {}", id);
}

}  // namespace brood::producer
