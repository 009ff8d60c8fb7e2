// The dashboard that Vite built, as part of the binary.
#pragma once

#include "common/http/pages.hpp"

namespace brood::web {

http::Pages pages();

}  // namespace brood::web
