#include <fmt/format.h>

#include "core/base/limits.hpp"
#include "core/files/input_file.hpp"
#include "core/rig_file/yaml.hpp"
#include "rangeline/rig.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {
namespace {

using namespace std::string_view_literals;

TEST(TextInput, ReadsUnicodeWithAnyLineEndsAlike) {
  for (const std::string_view bytes :
       {"a\né\n"sv, "\xEF\xBB\xBF\x61\r\né\r\n"sv, "a\ré\r"sv, "a\r\né\r\n\x1A"sv,
        "\xFF\xFE\x61\0\r\0\n\0\xE9\0\n\0"sv, "\xFE\xFF\0a\0\n\0\xE9\0\n"sv}) {
    EXPECT_EQ(decode_text(bytes, "t"), "a\né\n");
  }
}

TEST(TextInput, KeepsTheAsciiOfOtherEncodings) {
  EXPECT_EQ(decode_text("10\xB0,caf\xE9\r\n5", "t"), "10\uFFFD,caf\uFFFD\n5");
}

TEST(TextInput, NamesTheCauseForUtf16WithoutAByteOrderMark) {
  EXPECT_TRUE(fails_with([] { decode_text("a\0\n\0"sv, "t"); }, {"UTF-16", "save it as UTF-8"}));
}

TEST(TextInput, ARigInWindows1252OpensOrNamesTheEncoding) {
  const TempFolder folder;
  const std::string text = "# tilted 10\xB0\nmounting: {pitch_deg: 10}\n";
  const std::string path = folder.write("rig.yaml", text);
  const Rig rig = load_rig(path);
  EXPECT_EQ(rig.mounting.value().pitch_deg, 10);
  EXPECT_TRUE(fails_with([&] { save_rig(rig, path); }, {"not saved", "UTF-8"}));
  EXPECT_EQ(content_of(path), text);

  folder.write("rig.yaml", "mounting: {pitch_deg: 10\xB0}\n");
  EXPECT_TRUE(fails_with([&] { load_rig(path); }, {"pitch_deg", "save the file as UTF-8"}));

  // A line that is indented with no-break spaces falls out of its section.
  folder.write("rig.yaml", "detection:\n\xA0\xA0laser: green\n");
  std::string warnings;
  std::ignore = load_rig(path, [&](const std::string& warning) { warnings += warning; });
  EXPECT_TRUE(mentions(warnings, {"laser", "save the file as UTF-8"}));
}

TEST(TextInput, RefusesFilesThatAreNotText) {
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

TEST(Yaml, TreatsNoBreakSpacesAsSpaces) {
  EXPECT_EQ(parse_yaml("a:\n\u00A0\u00A0b:\u00A0c\n", "f.yaml")["a"]["b"].Scalar(), "c");
}

TEST(Yaml, RefusesInputThatExpandsWithoutBound) {
  std::string nested_aliases = "k0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 12; ++i) {
    nested_aliases += fmt::format("k{}: &a{} [", i, i);
    for (int j = 0; j < 9; ++j) nested_aliases += fmt::format("*a{},", i - 1);
    nested_aliases += "x]\n";
  }
  EXPECT_TRUE(mentions(yaml_error(nested_aliases), {"f.yaml, line 6", "limit", "aliases"}));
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
    // The text starts with a syntax error, so the limit is only reported if it is checked before
    // parsing. The third line looks like a comment, but its "#" is inside a string.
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
  EXPECT_TRUE(decode_text(repeated("a€", 99'999), "t") == repeated("a€", 99'999));
}

TEST(Yaml, ErrorsNameTheLine) {
  EXPECT_TRUE(mentions(yaml_error("a: 1\nb: 2\na: 3\n"), {"f.yaml, line 3", "'a' is given twice"}));
  EXPECT_TRUE(mentions(yaml_error("a: 1\nb: {c: , {}}\n"), {"line 2", "where a key should"}));
  EXPECT_TRUE(mentions(yaml_error("a: 1\nb: [1, 2\n"), {"f.yaml, line", "not valid YAML"}));
  EXPECT_TRUE(mentions(yaml_error("# pasted\n```yaml\na: 1\n"), {"line 2", ": '```yaml'"}));
}

}  // namespace
}  // namespace rangeline::testing
