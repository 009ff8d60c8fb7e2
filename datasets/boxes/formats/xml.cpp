#include "datasets/boxes/formats/xml.hpp"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>

#include "datasets/tables/table.hpp"

namespace brood::datasets {
namespace {

pugi::xml_parse_result load_xml(const Source& source, const std::string& file,
                                pugi::xml_document& document) {
  const std::string text = source.read(file);
  return document.load_buffer(text.data(), text.size(),
                              pugi::parse_default | pugi::parse_trim_pcdata);
}

bool has_root(const Source& source, const std::string& file, std::string_view root) {
  pugi::xml_document document;
  load_xml(source, file, document);
  return document.document_element().name() == root;
}

}  // namespace

std::vector<std::string> xml_files_with_root(const Source& source, std::string_view root) {
  std::vector<std::string> files = source.candidates({".xml"});
  std::erase_if(files, [&](const std::string& file) { return !has_root(source, file, root); });
  return files;
}

bool has_xml_with_root(const Source& source, std::string_view root) {
  return std::ranges::any_of(source.candidates({".xml"}),
                             [&](const std::string& file) { return has_root(source, file, root); });
}

pugi::xml_document read_xml(const Source& source, const std::string& file) {
  pugi::xml_document document;
  if (const pugi::xml_parse_result result = load_xml(source, file, document); !result) {
    throw Error("{} is not valid XML: {}, at byte {}", source.path_of(file), result.description(),
                result.offset);
  }
  return document;
}

double xml_number(const char* text, std::string_view what, const std::string& place) {
  const auto number = number_in(boost::trim_copy(std::string(text)));
  if (!number) throw Error("{}: its {} is \"{:.60}\", which is no number", place, what, text);
  return *number;
}

}  // namespace brood::datasets
