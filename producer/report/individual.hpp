// One individual of a study as a model, and as the files of a format.
#pragma once

#include "nn/export/formats.hpp"
#include "producer/store/reader.hpp"

namespace brood::producer {

/// The format in which an individual's genome is exported.
constexpr std::string_view genome_format = "json";

/// Empty if it has none, or only an exported file that brood cannot read. Throws if its file is
/// damaged.
std::optional<nn::Model> model_of(StudyReader& reader, IndividualId id);

/// Throws an error that says why if it has none. `wanted` names what the model is needed for.
nn::Model required_model(StudyReader& reader, IndividualId id, std::string_view wanted);

/// The kept individual of the main role with the highest quality, even if it is over the limit.
IndividualId best_at_any_cost(StudyReader& reader);

/// The extensions, without their dots, in which its model can be exported.
std::vector<std::string> formats_of(StudyReader& reader, IndividualId id);

struct ExportForm {
  std::shared_ptr<const nn::Model> int8 =
      {};  // From `Results::int8_model`, in place of the floats.
  bool channels_first = false;
};

/// The format's own file comes first. `format` is an extension without its dot, and `stem` the
/// rest of that file's name. Throws an error that says why if the individual has no such file.
std::vector<nn::ExportedFile> export_individual(StudyReader& reader, IndividualId id,
                                                const std::string& format, const std::string& stem,
                                                const ExportForm& form = {});

}  // namespace brood::producer
