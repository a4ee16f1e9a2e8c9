#include <gtest/gtest.h>

#include <array>

#include "core/base/text.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

TEST(Text, ReadsLengthsInEachUnit) {
  EXPECT_DOUBLE_EQ(parse_length_m("40cm"), 0.4);
  EXPECT_DOUBLE_EQ(parse_length_m(" 12 IN "), 0.3048);
  EXPECT_DOUBLE_EQ(parse_length_m("-3.5mm"), -0.0035);
  EXPECT_DOUBLE_EQ(parse_length_m("1e-1"), 0.1);
  for (const char* bad : {"", "cm", "4 0cm", "1,5m", "inf", "1e999m"})
    EXPECT_THROW(parse_length_m(bad), Error) << bad;
}

TEST(Text, SuggestsAChoiceOnlyForACloseMisspelling) {
  constexpr std::array<std::string_view, 3> words{"range", "roi", "laser"};
  EXPECT_EQ(nearest_word("rnage", words), "range");
  EXPECT_EQ(nearest_word("LAZER", words), "laser");
  EXPECT_EQ(nearest_word("comment", words), std::nullopt);
}

}  // namespace
}  // namespace rangeline
