// What a command line says of a study, and the request that this amounts to.
#pragma once

#include "producer/open/open.hpp"

namespace brood::producer {

struct StudyArguments {
  /// Reads the study file, if there is one, and lets the flags override it.
  StudyRequest request() const;
  /// With no source and no study to resume, the study is a demo on rendered data.
  OpenedStudy open() const;
  bool resumes() const;

  fs::path source;  // Data, a study file or DiTEF's state folder.
  /// What the flags give. Its `data` is that of `--data`.
  StudyRequest flags;
  std::string demo_problem;  // For a study that has neither a problem nor data.
};

}  // namespace brood::producer
