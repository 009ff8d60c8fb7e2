// What a study is doing and why, in the same words for the terminal and the dashboard.
#pragma once

#include "producer/study/cluster.hpp"
#include "producer/study/study.hpp"
#include "producer/study/study_state.hpp"

namespace brood::producer {

struct Phase {
  static Phase of(const Study::Status& status, const Cluster::Load& load);

  StudyState state = StudyState::running;
  std::string reason = {};  // A clause that can follow "as", unless it runs or is paused.
};

/// The stop condition that it has met, as a reason. Empty if there is none.
std::string met_condition(const Tally& tally);

/// Until its time is up, or its evaluations are at their rate so far. Empty with neither limit.
std::optional<double> seconds_left(const Tally& tally);

}  // namespace brood::producer
