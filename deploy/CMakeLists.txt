# The component `core` is all that a router or a producer needs; `training` adds brood-torch.
install(TARGETS brood COMPONENT core)
install(PROGRAMS brood-service TYPE BIN COMPONENT core)
install(FILES completion.bash
  DESTINATION share/bash-completion/completions RENAME brood COMPONENT core)
install(FILES nginx.conf ../LICENSE DESTINATION share/brood COMPONENT core)
install(DIRECTORY ../examples ../docs DESTINATION share/brood COMPONENT core
  USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
# The unit names the program's path, which is known only when installing.
install(CODE "configure_file([[${CMAKE_CURRENT_SOURCE_DIR}/brood-worker.service]]
  \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/lib/systemd/system/brood-worker.service\" @ONLY)"
  COMPONENT core)

if(BROOD_TORCH)
  install(TARGETS brood-torch COMPONENT training)
endif()
