#include "web/pages.hpp"

#include <span>

namespace brood::web {
namespace {

// clang-format off
// NOLINTBEGIN(modernize-avoid-c-arrays)
constexpr unsigned char index_html[] = {
#embed <index.html>
};
constexpr unsigned char login_html[] = {
#embed <login.html>
};
constexpr unsigned char app_js[] = {
#embed <app.js>
};
constexpr unsigned char app_css[] = {
#embed <app.css>
};
constexpr unsigned char icon_svg[] = {
#embed <icon.svg>
};
// NOLINTEND(modernize-avoid-c-arrays)
// clang-format on

std::string_view text(std::span<const unsigned char> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

http::Pages pages() {
  return {.index = text(index_html),
          .login = text(login_html),
          .script = text(app_js),
          .styles = text(app_css),
          .icon = text(icon_svg)};
}

}  // namespace brood::web
