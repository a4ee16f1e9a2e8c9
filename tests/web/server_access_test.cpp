// Tests the access rules on requests that are made in memory. The names and addresses here are only
// text, and nothing connects to them.

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "app/web/access.hpp"
#include "core/base/text.hpp"

namespace rangeline::web {
namespace {

using HeaderMap = std::multimap<std::string, std::string>;

/// Returns the status of a request to a server whose token is "secret" and whose name is "robot".
int access_status(const HeaderMap& headers, const std::string& token_in_address = "secret",
                  const std::string& local_host = "127.0.0.1") {
  try {
    AccessRules("secret", {"robot"})
        .check({.parameters = {{"token", token_in_address}},
                .headers = headers,
                .local_host = local_host});
    return 200;
  } catch (const Refusal& refusal) {
    return static_cast<int>(refusal.status());
  }
}

TEST(Access, NeedsTheWholeTokenInTheAddressTheCookieOrAHeader) {
  const auto with = [](const std::string& name, const std::string& value) {
    return access_status({{"host", "localhost:80"}, {name, value}}, "");
  };
  for (const char* wrong : {"", "secre", "secrets", "Secret", "secreu"}) {
    EXPECT_EQ(access_status({{"host", "localhost"}}, wrong), 401);
    EXPECT_EQ(with("authorization", std::string("Bearer ") + wrong), 401);
    EXPECT_EQ(with("cookie", std::string("rangeline_80=") + wrong), 401);
  }
  EXPECT_EQ(with("authorization", "Bearer secret"), 200);
  EXPECT_EQ(with("cookie", "a=b; rangeline_80=old; rangeline_80=secret; rangeline_81=other"), 200);
  EXPECT_EQ(with("cookie", "rangeline_81=secret"), 401);
}

TEST(Access, TheCookieIsNamedAfterThePortThatTheBrowserUses) {
  const AccessRules rules("secret", {});
  Request request{.headers = {{"host", "localhost:9000"}}};
  EXPECT_EQ(rules.cookie_for(request), std::nullopt);
  request.parameters.emplace("token", "secret");
  EXPECT_EQ(rules.cookie_for(request), "rangeline_9000=secret; Path=/; HttpOnly; SameSite=Strict");
}

TEST(Access, TakesOnlyItsOwnNamesAsHost) {
  for (const char* own :
       {"localhost", "LOCALHOST:9000", "127.0.0.1:1", "[::1]", "[::1]:80", "Robot:80"})
    EXPECT_EQ(access_status({{"host", own}}), 200) << own;
  for (const char* foreign : {"other.example", "127.0.0.1.example:80", "localhost.example",
                              "robot.example", "192.0.2.7", "[2001:db8::7]:80", "user@localhost"})
    EXPECT_EQ(access_status({{"host", foreign}}), 403) << foreign;
  for (const char* malformed : {"", "localhost:80@example", "localhost:99999", "::1"})
    EXPECT_EQ(access_status({{"host", malformed}}), 400) << malformed;
  EXPECT_EQ(access_status({}), 400);
  EXPECT_EQ(access_status({{"host", "localhost"}, {"host", "other.example"}}), 400);
}

TEST(Access, TakesTheAddressAtWhichTheClientReachedTheMachine) {
  EXPECT_EQ(access_status({{"host", "192.0.2.7:80"}}, "secret", "192.0.2.7"), 200);
  EXPECT_EQ(access_status({{"host", "192.0.2.7:80"}}, "secret", "::ffff:192.0.2.7"), 200);
  EXPECT_EQ(access_status({{"host", "[FE80:0::7]:80"}}, "secret", "fe80::7%eth0"), 200);
  EXPECT_EQ(access_status({{"host", "192.0.2.8:80"}}, "secret", "192.0.2.7"), 403);
}

TEST(Access, TakesOnlyItsOwnPageAsOrigin) {
  const auto from = [](const std::string& origin) {
    return access_status({{"host", "localhost:9000"}, {"origin", origin}});
  };
  EXPECT_EQ(from("http://localhost:9000"), 200);
  for (const char* foreign :
       {"null", "http://localhost:9001", "http://localhost", "http://other.example",
        "https://localhost:9000", "http://localhost:9000.example"})
    EXPECT_EQ(from(foreign), 403) << foreign;
}

TEST(Access, TheMachinesNameCountsOnlyBeyondLoopback) {
  std::array<char, 256> name{};
  ASSERT_EQ(::gethostname(name.data(), name.size() - 1), 0);
  const std::string local_name = to_lower(split(name.data(), '.').front()) + ".local";
  const ListenAddress everywhere{"0.0.0.0", 80};
  EXPECT_GT(std::ranges::count(own_names(everywhere, everywhere), local_name), 0);
  EXPECT_EQ(own_names({}, {}), std::vector<std::string>{"127.0.0.1"});
  EXPECT_NE(reachable_address(everywhere, everywhere).host, "0.0.0.0");
  EXPECT_EQ(to_text(reachable_address({"robot", 0}, {"192.0.2.7", 81})), "robot:81");
}

TEST(Access, EachTokenIsNew) {
  EXPECT_EQ(draw_token().size(), 32U);
  EXPECT_NE(draw_token(), draw_token());
}

}  // namespace
}  // namespace rangeline::web
