// `brood train` for a perceptron.
#pragma once

#include "tasks/contract/model_use.hpp"

namespace brood::digits {

Findings train_perceptron(const Json& genome, const TrainRequest& request);

}  // namespace brood::digits
