// The words that each route has for a study's state. Scripts depend on them.
#pragma once

#include <string_view>

#include "producer/study/study_state.hpp"

namespace brood::producer {

/// `state` in a lab's `/v1/studies`.
constexpr std::string_view listed_name(StudyState state) {
  switch (state) {
    case StudyState::loading:
      return "loading";
    case StudyState::running:
    case StudyState::waiting:
      return "running";
    case StudyState::paused:
      return "paused";
    case StudyState::ended:
      return "ended";
    case StudyState::failed:
      break;
  }
  return "failed";
}

/// `phase` in `/v1/study`. It `is_live` if the study's own producer answers.
constexpr std::string_view phase_name(StudyState state, bool is_live) {
  if (!is_live) return "read_only";
  if (state == StudyState::ended) return "finished";
  return state == StudyState::waiting ? "waiting" : listed_name(state);
}

/// `state` in `/v1/study`.
constexpr std::string_view coarse_name(StudyState state, bool is_live) {
  if (!is_live) return "read_only";
  return state == StudyState::paused ? "paused" : "running";
}

}  // namespace brood::producer
