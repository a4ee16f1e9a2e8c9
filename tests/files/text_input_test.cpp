#include <fmt/format.h>

#include "core/base/limits.hpp"
#include "core/files/input_file.hpp"
#include "core/rig_file/yaml.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {
namespace {

using namespace std::string_view_literals;

TEST(TextInput, ReadsEveryEncodingAndLineEndAlike) {
  for (const std::string_view bytes : {"a\né\n"sv, "\xEF\xBB\xBF\x61\r\né\r\n"sv, "a\ré\r"sv,
                                       "a\r\n\xE9\r\n\x1A"sv, "\xFF\xFE\x61\0\r\0\n\0\xE9\0\n\0"sv,
                                       "\xFE\xFF\0a\0\n\0\xE9\0\n"sv, "a\0\n\0\xE9\0\n\0"sv}) {
    EXPECT_EQ(decode_text(bytes, "t"), "a\né\n");
  }
}

TEST(TextInput, RefusesWhatIsNoText) {
  const TempFolder folder;
  const auto error = [](const std::string& path) {
    return error_of([&] { read_text_file(path); });
  };
  EXPECT_TRUE(mentions(error(folder / "none"), {"none", "No such file"}));
  EXPECT_TRUE(mentions(error(folder.write("void", "")), {"void is empty"}));
  EXPECT_TRUE(
      mentions(error(folder.write("png", "\x89PNG\r\n\x1A\n\0\0"sv)), {"png is not a text"}));
  EXPECT_TRUE(mentions(error(folder.path()), {"Is a directory"}));
  std::filesystem::resize_file(folder.write("huge", ""), limits::text_file_bytes + 1);
  EXPECT_TRUE(mentions(error(folder / "huge"), {"huge", "limit of 4 MB"}));
  EXPECT_TRUE(mentions(error("/dev/zero"), {"limit of 4 MB"}));
}

std::string yaml_error(const std::string& text) {
  return error_of([&] { parse_yaml(text, "f.yaml"); });
}

TEST(Yaml, AllowsModestAliasesAndOpenCvsHeader) {
  const YAML::Node root = parse_yaml("%YAML:1.0\na: &x [1, 2]\nb: *x\n", "f.yaml");
  EXPECT_EQ(root["b"][1].as<int>(), 2);
}

TEST(Yaml, TakesNoBreakSpacesForSpaces) {
  EXPECT_EQ(parse_yaml("a:\n\u00A0\u00A0b:\u00A0c\n", "f.yaml")["a"]["b"].Scalar(), "c");
}

TEST(Yaml, RefusesBombs) {
  std::string laughs = "k0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 12; ++i) {
    laughs += fmt::format("k{}: &a{} [", i, i);
    for (int j = 0; j < 9; ++j) laughs += fmt::format("*a{},", i - 1);
    laughs += "x]\n";
  }
  EXPECT_TRUE(mentions(yaml_error(laughs), {"f.yaml, line 6", "limit", "aliases"}));
  EXPECT_TRUE(mentions(yaml_error("a: &x [*x]"), {"contains itself"}));
  EXPECT_TRUE(mentions(yaml_error(std::string(40, '[') + std::string(40, ']')), {"32 levels"}));
  EXPECT_TRUE(mentions(yaml_error(std::string(limits::text_file_bytes, '[')), {"32 levels"}));
  EXPECT_TRUE(mentions(yaml_error("[" + std::string(limits::text_file_bytes, ',')), {"limit"}));
}

std::string repeated(std::string_view piece, std::size_t times) {
  std::string text;
  for (std::size_t i = 0; i < times; ++i) text += piece;
  return text;
}

TEST(Yaml, RefusesTooManyValuesBeforeParsingThem) {
  for (const char* value : {"1,", "- 1\n", "k: 1\n", "? ", "a #\n", "'' ", "%A\n"}) {
    // Only the count that comes first can get past the syntax error at the start. The rest is no
    // comment, though it looks like one.
    const std::string text = "]\n[\"\n# \"," + repeated(value, limits::yaml_nodes);
    EXPECT_TRUE(mentions(yaml_error(text), {"limit of 80000"})) << value;
  }
}

TEST(Yaml, LimitsNestingOfEveryKind) {
  EXPECT_EQ(yaml_error(repeated("- ", 32) + "x"), "no error");
  EXPECT_TRUE(mentions(yaml_error(repeated("- ", 33) + "x"), {"32 levels"}));
  EXPECT_TRUE(mentions(yaml_error(repeated("- ", 9999) + "x"), {"32 levels"}));
  const std::string twenty = repeated("- ", 20);
  EXPECT_TRUE(mentions(yaml_error("- &a\n  " + twenty + "x\n" + twenty + "*a"), {"32 levels"}));
}

TEST(TextInput, ConvertsALongTextWhole) {
  EXPECT_TRUE(decode_text(repeated("a\x80", 99'999), "t") == repeated("a€", 99'999));
}

TEST(Yaml, PointsAtTheLine) {
  EXPECT_TRUE(mentions(yaml_error("a: 1\nb: 2\na: 3\n"), {"f.yaml, line 3", "'a' is given twice"}));
  EXPECT_TRUE(mentions(yaml_error("a: 1\nb: {c: , {}}\n"), {"line 2", "where a key should"}));
  EXPECT_TRUE(mentions(yaml_error("a: 1\nb: [1, 2\n"), {"f.yaml, line", "not valid YAML"}));
  EXPECT_TRUE(mentions(yaml_error("# pasted\n```yaml\na: 1\n"), {"line 2", ": '```yaml'"}));
}

}  // namespace
}  // namespace rangeline::testing
