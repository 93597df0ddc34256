#include "minictk/net/url.hpp"

#include "testing.hpp"

namespace minictk::net {
namespace {

TEST_CASE("An address shows neither credentials nor query") {
  const auto url = Url::parse("https://me:p@ss@host/a/?token=t") / "b c/d+e";
  CHECK(url.text() == "https://host/a/b%20c/d%2Be");
  CHECK(url.secret_text() == "https://me:p%40ss@host/a/b%20c/d%2Be?token=t");
  CHECK_FALSE(contains(error_of([] { Url::parse("https://me:sec/ret@host/a"); }), "sec/"));
  CHECK(Url::parse("https://me:1/secret?rest@host/a").text() == "https://(hidden)");
}

TEST_CASE("Two servers differ in the cache, even where both are hidden") {
  const auto one = Url::parse("https://one/a@b");
  CHECK(one.text() == Url::parse("https://two/a@b").text());
  CHECK(one.identity() != Url::parse("https://two/a@b").identity());
  CHECK((one / "c").identity().starts_with(one.identity() + "/"));
  CHECK(Url::parse("https://me:x@one/a?b").identity() == "https://one/a");
}

TEST_CASE("An address is read as libcurl reads it") {
  CHECK(Url::parse("HTTP://host:81").text() == "http://host:81");
  CHECK(Url::parse("http://[::1]:81/a/../b/#c").text() == "http://[::1]:81/b");
  CHECK((Url::parse("https://host?user=a@b") / "c").secret_text() == "https://host/c?user=a@b");
  CHECK((Url::parse("https://host/a%20b") / "").text() == "https://host/a%20b/");
  for (const auto* text :
       {"http://", "http://host:secret/", "http://me:secret#@host", "http://me:1#secret@host"}) {
    const auto error = error_of([&] { Url::parse(text); });
    CHECK((error.starts_with("2") && !contains(error, "secret")));
  }
}

}  // namespace
}  // namespace minictk::net
