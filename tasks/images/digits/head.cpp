#include "tasks/images/digits/head.hpp"

#include "tasks/images/image_classifier/head.hpp"

namespace brood::digits {

images::ImageKind image_kind() {
  return {
      .head = classifier::make_head,
      .describe = [](const Json& /*settings*/, const std::vector<std::string>& classes) -> Json {
        return {{"problem", "digits"}, {"classes", classes}};
      }};
}

}  // namespace brood::digits
