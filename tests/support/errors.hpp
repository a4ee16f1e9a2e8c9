#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "rangeline/error.hpp"

namespace rangeline::testing {

/// The message of the Error that `action` throws, or "no error".
template <typename Action>
std::string error_of(Action&& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

/// For EXPECT_TRUE: whether the text holds each of the parts.
inline ::testing::AssertionResult mentions(std::string_view text,
                                           std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    if (text.find(part) == std::string_view::npos) {
      return ::testing::AssertionFailure() << "no '" << part << "' in: " << text;
    }
  }
  return ::testing::AssertionSuccess();
}

/// For EXPECT_TRUE: whether `action` throws an Error whose message holds each of the parts.
template <typename Action>
::testing::AssertionResult fails_with(Action&& action,
                                      std::initializer_list<std::string_view> parts) {
  return mentions(error_of(action), parts);
}

}  // namespace rangeline::testing
