#include "ps/wire/endpoint.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/errors.h"

namespace rowhouse {
namespace {

using ::testing::HasSubstr;

TEST(Endpoints, MayHaveSpacesNamesAndIpv6) {
  const std::vector<Endpoint> expected = {{"127.0.0.1", 1}, {"ps-1.local", 65535}, {"::1", 3}};
  EXPECT_EQ(ParseEndpoints(" 127.0.0.1:1 , ps-1.local:65535,[::1]:3, "), expected);
  EXPECT_EQ(expected[2].ToString(), "[::1]:3");
}

TEST(Endpoints, ThatAreMalformedAreQuoted) {
  for (const char* text : {"", "host", "host:", ":1", "host:0", "host:65536", "host:1x", "a b:1",
                           "::1:3", "tcp://host:1", "a:1,,b:1"}) {
    EXPECT_THAT(ErrorOf([&] { ParseEndpoints(text); }), HasSubstr("\" is not an endpoint")) << text;
  }
  EXPECT_THAT(ErrorOf([] { ParseEndpoints("a:1, a:1"); }), HasSubstr("a:1 is listed twice"));
}

TEST(Endpoints, AreLoopbackByTheirAddress) {
  EXPECT_TRUE(IsLoopback(Resolve(ParseEndpoint("localhost:1"))));
  EXPECT_FALSE(IsLoopback(Resolve(ParseEndpoint("*:1"))));
}

}  // namespace
}  // namespace rowhouse
