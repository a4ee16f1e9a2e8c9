#include <cstdio>

#include "rangeline/error.hpp"

namespace rangeline {

void print_warning(const std::string& message) {
  std::fprintf(stderr, "rangeline: %s\n", message.c_str());
}

}  // namespace rangeline
