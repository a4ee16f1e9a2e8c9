#include <gtest/gtest.h>

#include <random>

#include "rangeline/error.hpp"
#include "tests/fuzz/targets/targets.hpp"

namespace rangeline::fuzz {
namespace {

/// Makes one to three random edits, like typing mistakes or the damage from a failing disk.
std::string mutate(std::string text, std::mt19937& random) {
  static const std::vector<std::string> words{":",  ",",  ";",     "\n",  " ",           "-",
                                              "#",  "\"", "[",     "]",   "{",           "&a ",
                                              "*a", "0",  "1e308", "nan", "99999999999", "\xFF"};
  for (auto edits = 1 + random() % 3; edits > 0 && !text.empty(); --edits) {
    const std::size_t at = random() % text.size();
    const std::size_t length = 1 + random() % 24;
    switch (random() % 5) {
      case 0: text[at] = static_cast<char>(random()); break;
      case 1: text.erase(at, length); break;
      case 2: text.insert(at, text.substr(random() % text.size(), length)); break;
      case 3: text.resize(at); break;
      default: text.insert(at, words[random() % words.size()]);
    }
  }
  return text;
}

TEST(Parsers, AcceptOrRefuseAnyMutationOfGoodInput) {
  for (const Target& target : all_targets()) {
    SCOPED_TRACE(target.name);
    for (const std::string& seed : target.seeds) ASSERT_NO_THROW(target.run(seed)) << seed;
    std::mt19937 random(1);
    for (int i = 0; i < 1500; ++i) {
      const std::string input = mutate(target.seeds[i % target.seeds.size()], random);
      try {
        target.run(input);
      } catch (const Error& refusal) {
        ASSERT_STRNE(refusal.what(), "");
      } catch (const std::exception& fault) {
        FAIL() << fault.what() << "\non " << ::testing::PrintToString(input);
      }
    }
  }
}

}  // namespace
}  // namespace rangeline::fuzz
