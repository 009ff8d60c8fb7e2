# `./run` installs the npm packages. Vite builds the pages, and pages.cpp embeds them.
set(built ${CMAKE_CURRENT_BINARY_DIR}/dist)
set(pages ${built}/app.css ${built}/app.js ${built}/icon.svg ${built}/index.html ${built}/login.html)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/* public/*)
find_program(node_program node REQUIRED)

# The types of the API's answers, which tsconfig.json finds in the release build.
file(GLOB descriptions ${PROJECT_SOURCE_DIR}/docs/openapi/*.yaml)
foreach(name lab producer)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/openapi/${name}.d.ts)
  list(APPEND types ${file})
  add_custom_command(
    OUTPUT ${file}
    COMMAND ${node_program} node_modules/openapi-typescript/bin/cli.js docs/openapi/${name}.yaml
            --output ${file} > /dev/null
    DEPENDS ${descriptions} ${PROJECT_SOURCE_DIR}/package-lock.json
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Generating the types of ${name}.yaml")
endforeach()

add_custom_command(
  OUTPUT ${pages}
  COMMAND ${node_program} ${PROJECT_SOURCE_DIR}/node_modules/vite/bin/vite.js build
          --outDir ${built} --emptyOutDir --logLevel warn
  DEPENDS ${sources} ${types} index.html vite.config.ts ${PROJECT_SOURCE_DIR}/package-lock.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Building the dashboard")

add_library(brood_web STATIC pages.cpp ${pages})
set_source_files_properties(pages.cpp PROPERTIES OBJECT_DEPENDS "${pages}" SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(brood_web PRIVATE --embed-dir=${built})
