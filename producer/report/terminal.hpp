// What a terminal shows of a study: its progress, and its result.
#pragma once

#include "producer/report/results.hpp"
#include "producer/study/cluster.hpp"
#include "producer/study/study.hpp"

namespace brood::producer {

std::string progress_line(const Study::Status& status, const Cluster::Load& load);

std::string describe_recommendation(const Recommendation& recommended);
std::string describe_result(const Results& results, const StudyResult& summary);
/// That as `text`, and each role's best with its test figures as `tested`.
Json report_for_pages(const Results& results, const StudyResult& summary);

}  // namespace brood::producer
