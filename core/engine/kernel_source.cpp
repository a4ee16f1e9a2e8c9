#include "core/engine/kernel_source.hpp"

#include <array>

namespace rangeline {

std::string kernel_source() {
  static constexpr std::array files{
#include "kernel_source.inc"
  };
  std::string source;
  for (const char* file : files) source += file;
  return source;
}

}  // namespace rangeline
