// What Klamm reads out of programs' bytes, and what of it a report may show.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "scenarios/programs/http_reader.h"
#include "scenarios/programs/quoting.h"

namespace klamm::scenarios {
namespace {

using namespace std::string_view_literals;

Scenario web_and_shop() {
  Scenario scenario;
  scenario.callers.emplace_back().name = "web";
  scenario.programs.emplace_back().name = "shop";
  scenario.programs.back().instances = 2;
  return scenario;
}

TEST(HttpReader, CutsAConnectionAlikeHoweverItIsSplit) {
  constexpr std::string_view bytes =
      "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n"
      "HTTP/1.1 103 Early\r\n\r\nHTTP/1.1 500\r\nTransfer-Encoding: gzip, Chunked\r\n\r\nA\r\n0123456789\r\n0\r\n\r\n"
      "HTTP/1.1 404 No\nContent-Length: 2\n\nno"
      "HTTP/1.0 200 OK\r\n\r\nrest";
  for (size_t size = 1; size <= bytes.size(); ++size) {
    HttpReader reader{HttpReader::Of::responses};
    reader.expect_answer_to("HEAD");
    for (size_t at = 0; at < bytes.size(); at += size) reader.feed(bytes.substr(at, size));
    reader.end();
    std::string all;
    for (const HttpMessage& message : reader.messages()) all += std::to_string(message.status) + message.body + ";";
    ASSERT_EQ(all, "200;5000123456789;404no;200rest;") << size;
  }
}

TEST(HttpReader, GivesUpOnOtherProtocolsAndBadSizes) {
  for (const std::string_view bytes :
       {"\0\0\0\x08"sv, "*1\r\n"sv, "PRI * HTTP/2.0\r\n"sv, "GET\r\n"sv, "GET / HTTP/1.1\r\nContent-Length: -1\r\n"sv,
        "PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nffffffffffffffffff\r\n"sv}) {
    HttpReader reader{HttpReader::Of::requests};
    reader.feed(bytes);
    EXPECT_TRUE(reader.is_lost()) << bytes;
  }
}

TEST(RecordIds, AreNoHostsAndEndWhereABinaryStringDoes) {
  const RecordIds ids{web_and_shop()};
  EXPECT_THAT(ids.all_in("shop-1: web-17, cobweb-3,\nweb-123 web-17"), testing::ElementsAre("web-17", "web-123"));
  EXPECT_EQ(ids.first_in("\0\0\0\0\1\x0cweb-172"sv), "web-17");
  EXPECT_EQ(ids.first_in("\n\x06web-172\x01z"sv), "web-17");
}

TEST(Quoting, WithholdsSecretsAndControlCodes) {
  const Secrets secrets{web_and_shop()};
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"\x1b[1;31mred\x1b[0m\x1b]0;title\a\t done\x1b[", "red done"},
      {"to postgres://app:p@ss@db/app?sig=abc&id=web-1&x why?", "to postgres://***@db/app?sig=***&id=web-1&x why?"},
      {"password=abc, user=me", "password=***, user=me"},
      {R"({"Authorization": "Bearer abc", "n": 1})", R"({"Authorization": "***", "n": 1})"},
      {"Set-Cookie: a=b; c=d", "Set-Cookie: ***"},
  };
  for (const auto& [text, shown] : cases) EXPECT_EQ(quotable(text, secrets), shown);
  EXPECT_EQ(quotable("abcdefghijklmnop", secrets, 6), "ab ... mnop");
}

TEST(Quoting, TellsTroubleFromAFieldOfThatName) {
  EXPECT_TRUE(tells_of_error(R"({"level":"error","id":"web-1"})"));
  EXPECT_TRUE(tells_of_error("java.sql.SQLException: web-1"));
  EXPECT_TRUE(tells_of_trouble("web-1 was already done"));
  EXPECT_FALSE(tells_of_trouble(R"(done {"id": "web-1", "error": null} retries=0 terror)"));
}

}  // namespace
}  // namespace klamm::scenarios
