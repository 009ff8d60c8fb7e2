file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(brood_producer STATIC ${sources})
set_source_files_properties(algorithms/cma_es.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(brood_producer PUBLIC brood_common brood_genomes PRIVATE Eigen3::Eigen LibArchive::LibArchive)
