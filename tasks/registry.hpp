// Every problem, by its namespace and by the program that evaluates it.
#pragma once

#include "nn/training/stock/engine.hpp"
#include "tasks/contract/evaluation.hpp"
#include "tasks/contract/problem.hpp"
#include "tasks/images/prediction.hpp"

/// PLAIN is evaluated by `brood`, TORCH by `brood-torch`, and EXTERNAL only with a user's program.
#define BROOD_PROBLEMS(PLAIN, TORCH, EXTERNAL) \
  TORCH(ball)                                  \
  PLAIN(bitvector)                             \
  TORCH(classifier)                            \
  EXTERNAL(command)                            \
  EXTERNAL(controller)                         \
  TORCH(digits)                                \
  TORCH(frames)                                \
  PLAIN(poles)                                 \
  PLAIN(prey)                                  \
  PLAIN(prices)                                \
  PLAIN(string)                                \
  PLAIN(summation)                             \
  PLAIN(series)

namespace brood {

// What a problem's folder defines.
#define BROOD_DECLARE(space, evaluation) \
  namespace space {                      \
  ProblemKind problem_kind();            \
  evaluation                             \
  }
#define BROOD_DECLARE_PLAIN(space) BROOD_DECLARE(space, Evaluation evaluation();)
#define BROOD_DECLARE_TORCH(space) \
  BROOD_DECLARE(space, Evaluation evaluation(const nn::EngineChoice&);)
#define BROOD_DECLARE_EXTERNAL(space) BROOD_DECLARE(space, )
BROOD_PROBLEMS(BROOD_DECLARE_PLAIN, BROOD_DECLARE_TORCH, BROOD_DECLARE_EXTERNAL)

#define BROOD_SKIP(space)

// These two are inline, so that only a program that calls one must link its evaluations.

/// Those that need no libtorch.
inline Evaluations light_evaluations() {
  Evaluations all;
#define BROOD_ADD_PLAIN(space) add_evaluation(all, space::problem_kind(), space::evaluation());
  BROOD_PROBLEMS(BROOD_ADD_PLAIN, BROOD_SKIP, BROOD_SKIP)
  all[std::string(prediction_type)] = {.plain = images::predict_picture};
  return all;
}

inline Evaluations torch_evaluations(const nn::EngineChoice& engine) {
  Evaluations all;
#define BROOD_ADD_TORCH(space) \
  add_evaluation(all, space::problem_kind(), space::evaluation(engine));
  BROOD_PROBLEMS(BROOD_SKIP, BROOD_ADD_TORCH, BROOD_SKIP)
  return all;
}

/// The keys of `torch_evaluations`, for a program without libtorch.
std::vector<std::string> torch_task_types();

}  // namespace brood
