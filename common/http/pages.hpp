// The files of a dashboard, as the build hands them to the server that serves them.
#pragma once

#include <string_view>

namespace brood::http {

struct Pages {
  std::string_view index;
  std::string_view login;  // Has an element with ` hidden` that says the token was wrong.
  std::string_view script;
  std::string_view styles;
  std::string_view icon;
};

}  // namespace brood::http
