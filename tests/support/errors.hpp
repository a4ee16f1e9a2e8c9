#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "rangeline/error.hpp"

namespace rangeline::testing {

/// Returns the message of the Error that `action` throws, or "no error".
template <typename Action>
std::string error_of(Action&& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

/// Checks that the text contains each of the parts. Use it in EXPECT_TRUE.
inline ::testing::AssertionResult mentions(std::string_view text,
                                           std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    if (text.find(part) == std::string_view::npos) {
      return ::testing::AssertionFailure() << "no '" << part << "' in: " << text;
    }
  }
  return ::testing::AssertionSuccess();
}

/// Checks that `action` throws an Error whose message contains each of the parts. Use it in
/// EXPECT_TRUE.
template <typename Action>
::testing::AssertionResult fails_with(Action&& action,
                                      std::initializer_list<std::string_view> parts) {
  return mentions(error_of(action), parts);
}

}  // namespace rangeline::testing
