// A program that uses the library as a user would, through both Ranger and Pipeline. Unlike the
// rangeline program, it sets no environment variables for PoCL, the OpenCL runtime for CPUs. It
// fails if a range is wrong, or if the library has changed any environment variable.
#include <unistd.h>

#include <cmath>
#include <iostream>
#include <rangeline/rangeline.hpp>
#include <set>
#include <string>

namespace {

using namespace rangeline;

/// Returns the environment, without a variable that PoCL itself sets when it starts.
std::set<std::string> environment() {
  std::set<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) variables.insert(*variable);
  variables.erase("HWLOC_PLUGINS_PATH=/dev/null");
  return variables;
}

void expect_wall_at_75_cm(const Scan& scan) {
  if (!(std::abs(scan.centre().value().z_m - 0.75) < 0.02)) throw Error("the range is wrong");
}

}  // namespace

int main() {
  try {
    const std::set<std::string> before = environment();
    const std::string wall = "sim:wall:75cm";
    Rig small;
    small.camera.size = Size{320, 180};
    {
      Pipeline pipeline({.sources = {wall}, .camera = small.camera, .device = "cpu"});
      expect_wall_at_75_cm(pipeline.next().value().scan);
    }
    const auto source = open_source(wall, small);
    Ranger ranger(source->own_rig().value(), "cpu");
    expect_wall_at_75_cm(ranger.measure(source->next().value()));

    for (const std::string& variable : environment()) {
      if (!before.contains(variable)) throw Error("the environment has gained " + variable);
    }
    if (environment().size() != before.size()) throw Error("the environment has lost a variable");
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
