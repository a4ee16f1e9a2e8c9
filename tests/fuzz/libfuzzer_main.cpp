// RANGELINE_FUZZ_TARGET=NAME rangeline-fuzz CORPUS [libFuzzer's options] fuzzes one parser.
// Without the variable it lists the names.

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "rangeline/error.hpp"
#include "tests/fuzz/targets/targets.hpp"

namespace {

rangeline::fuzz::Target chosen_target;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chose these names.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const char* const name = std::getenv("RANGELINE_FUZZ_TARGET");
  for (const rangeline::fuzz::Target& target : rangeline::fuzz::all_targets()) {
    if (name == nullptr) std::cout << target.name << '\n';
    if (name != nullptr && target.name == name) chosen_target = target;
  }
  if (chosen_target.name.empty()) std::exit(name == nullptr ? 0 : 2);
  // Write the seed inputs into the corpus folder.
  if (*argc < 2 || !std::filesystem::is_directory((*argv)[1])) return 0;
  const std::filesystem::path corpus = (*argv)[1];
  for (int i = 0; const std::string& seed : chosen_target.seeds) {
    std::ofstream(corpus / ("seed-" + std::to_string(i++)), std::ios::binary) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    chosen_target.run(std::string(data, data + size));
  } catch (const rangeline::Error&) {
    // Refusing the input with an Error is correct behaviour.
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
