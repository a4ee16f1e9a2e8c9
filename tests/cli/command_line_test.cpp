#include "core/base/text.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/program.hpp"

namespace rangeline::testing {
namespace {

/// Checks that the help of a command, and of each of its subcommands, has an example. Returns the
/// number of commands that were checked.
int check_help(std::vector<std::string> words) {
  std::string path = "rangeline";
  for (const std::string& word : words) path += " " + word;
  words.emplace_back("--help");
  const Outcome help = run_rangeline(words);
  EXPECT_EQ(help.status, 0) << path;
  const std::size_t examples = help.out.find("\nExamples:\n");
  EXPECT_NE(help.out.find("  " + path, examples), std::string::npos) << path;

  int count = 1;
  const std::size_t commands = help.out.find("\nCommands:\n");
  if (commands == std::string::npos) return count;
  for (std::size_t at = commands; (at = help.out.find("\n  ", at + 1)) < examples;) {
    words.back() = help.out.substr(at + 3, help.out.find_first_of(" \n", at + 3) - at - 3);
    if (!words.back().empty()) count += check_help(words);
  }
  return count;
}

TEST(CommandLine, EveryHelpHasAnExample) { EXPECT_GE(check_help({}), 3); }

TEST(CommandLine, PrintsItsVersion) {
  const Outcome outcome = run_rangeline({"--version"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, "rangeline " RANGELINE_VERSION "\n");
}

TEST(CommandLine, AMistakeExitsWith2AndSuggestsAFix) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"scna sim", "Did you mean 'scan'?"},
      {"--verison", "Did you mean '--version'?"},
      {"scan sim --lazer red", "Did you mean '--laser'?"},
      {"scan sim --sat=0.5", "Did you mean '--saturation'?"},
      {"scan sim --output a.csv", "Did you mean '--out'?"},
      {"scan sim --laser gren", "Did you mean 'green'?"},
      {"scan sim --rig", "--rig needs a value"},
      {"scan sim --rig --summary", "--rig needs a value"},
      {"scan sim --frames 5:5", "holds no frame"},
      {"scan sim --frames -1", "--frames"},
      {"scan sim --lines columns:65537", "65536"},
      {"scan sim --size 16385x10", "16384"},
      {"scan sim --range 3m:1m", "--range"},
      {"scan sim --control gain", "NAME=VALUE"},
      {"scan sim --device tpu", "auto, gpu, cpu"},
      {"scan sim --out a.xyz", "a.xyz"},
      {"scan", "SOURCE"},
      {"tune sim", "--out"}};
  for (const auto& [line, expected] : cases) {
    const auto words = split(line, ' ');
    const Outcome outcome = run_rangeline({words.begin(), words.end()});
    EXPECT_EQ(outcome.status, 2) << line;
    EXPECT_EQ(outcome.out, "") << line;
    EXPECT_TRUE(mentions(outcome.err, {expected, "--help"}));
  }
  EXPECT_EQ(run_rangeline({}).status, 2);
}

TEST(Devices, ADeviceThatFailsIsNamedAndTheNextIsTried) {
  const Outcome outcome =
      Process({"env", "POCL_DEVICES=pthread pthread", "POCL_EXTRA_BUILD_FLAGS=-DParams=!",
               rangeline_program, "scan", "sim", "--frames", "1", "--device", "cpu"})
          .wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, {"passing over", "do not build"}));
}

}  // namespace
}  // namespace rangeline::testing
