add_library(brood_producer STATIC
  archive.cpp history.cpp ladder.cpp opening.cpp search.cpp shelf.cpp study.cpp tasks.cpp
  cluster.cpp dispatcher.cpp ditef_state.cpp export.cpp producer.cpp request.cpp results.cpp
  terminal.cpp
  algorithms/algorithm.cpp algorithms/random_search.cpp algorithms/sliding.cpp
  algorithms/strategy.cpp algorithms/es.cpp algorithms/steady_state_es.cpp algorithms/vopaes.cpp
  algorithms/cma_es.cpp algorithms/examm.cpp
  api/api.cpp api/changes.cpp api/dashboard.cpp api/individuals.cpp
  algorithms/coevolution.cpp algorithms/esp.cpp algorithms/neuron_pool.cpp algorithms/sane.cpp)
set_source_files_properties(algorithms/cma_es.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(brood_producer PUBLIC brood_common brood_genomes PRIVATE Eigen3::Eigen)
