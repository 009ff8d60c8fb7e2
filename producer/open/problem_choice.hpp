// Which problem some data is for, where the user names none.
#pragma once

#include "tasks/contract/problem.hpp"

namespace brood::producer {

/// `settings` are those that the user gave. Throws an error that says what each problem misses if
/// none recognises the data.
const ProblemKind& choose_problem(const std::filesystem::path& data, const Json& settings);

/// The names of the problems that read the data, or would with other settings. The likeliest come
/// first. It may read all of the data several times.
std::vector<std::string> problems_that_fit(const std::filesystem::path& data);

/// A sentence that tells the user of the choice.
std::string describe_choice(const ProblemKind& kind);

/// Throws a `Misuse` that names the flag, and the problems that it is for, unless `kind` has all of
/// the settings that flags have given.
void require_applicable(const Json& setting_flags, const ProblemKind& kind);

}  // namespace brood::producer
