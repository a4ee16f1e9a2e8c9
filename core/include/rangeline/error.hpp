#pragma once

#include <stdexcept>

namespace rangeline {

/// What the library throws. The message is meant for the user: what, where, and the way out.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace rangeline
