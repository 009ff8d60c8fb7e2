// What the formats in XML share.
#pragma once

#include <pugixml.hpp>

#include "datasets/boxes/annotations.hpp"

namespace brood::datasets {

/// Those whose root element is `root`, even if they are damaged further on.
std::vector<std::string> xml_files_with_root(const Source& source, std::string_view root);
/// Whether there is any.
bool has_xml_with_root(const Source& source, std::string_view root);

pugi::xml_document read_xml(const Source& source, const std::string& file);

/// `what` names the value, and `place` its file, for the error.
double xml_number(const char* text, std::string_view what, const std::string& place);

}  // namespace brood::datasets
