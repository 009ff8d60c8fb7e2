// The name of this machine.
#pragma once

#include <sys/utsname.h>

#include <string>

namespace brood {

inline std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

}  // namespace brood
