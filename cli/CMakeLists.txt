add_library(brood_program STATIC help.cpp label_command.cpp program.cpp setting_flags.cpp)
target_link_libraries(brood_program PUBLIC brood_producer CLI11::CLI11)

add_executable(brood
  data_command.cpp demo_picture.cpp failure_command.cpp
  file_commands.cpp join_command.cpp local_cluster.cpp main.cpp network_flags.cpp router_commands.cpp
  serve_command.cpp simulator.cpp study_commands.cpp
  study_flags.cpp timing_command.cpp trial_commands.cpp
  worker_command.cpp)
target_link_libraries(brood
  PRIVATE brood_evaluations brood_producer brood_program brood_router brood_web brood_worker)

if(BROOD_TORCH)
  add_executable(brood-torch torch_main.cpp model_commands.cpp opened_models.cpp train_command.cpp)
  target_link_libraries(brood-torch PRIVATE brood_producer brood_program brood_training)
endif()
