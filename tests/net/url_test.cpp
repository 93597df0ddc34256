#include "minictk/net/url.hpp"

#include "minictk/install/shared_cache.hpp"
#include "testing.hpp"

namespace minictk::net {
namespace {

TEST_CASE("An address shows neither credentials nor query") {
  const auto url = Url::parse("https://me:p@ss@host/a/?token=t") / "b c/d+e";
  CHECK(url.text() == "https://host/a/b%20c/d%2Be");
  CHECK(url.secret_text() == "https://me:p%40ss@host/a/b%20c/d%2Be?token=t");
  CHECK_FALSE(contains(error_of([] { Url::parse("https://me:sec/ret@host/a"); }), "sec/"));
}

TEST_CASE("An address is read as libcurl reads it") {
  CHECK(Url::parse("HTTP://host:81").text() == "http://host:81");
  CHECK(Url::parse("http://[::1]:81/a/../b/#c").text() == "http://[::1]:81/b");
  CHECK((Url::parse("https://host?user=a@b") / "c").secret_text() == "https://host/c?user=a@b");
  CHECK((Url::parse("https://host/a%20b") / "").text() == "https://host/a%20b/");
  for (const auto* text : {"http://", "http://host:secret/", "http://me:secret#@host"}) {
    const auto error = error_of([&] { Url::parse(text); });
    CHECK((error.starts_with("2") && !contains(error, "secret")));
  }
}

TEST_CASE("A mirror that ends in cuda/redist means the place above") {
  CHECK(install::mirrors_at({"https://host/compute/cuda/redist/"}).front().text() ==
        "https://host/compute");
  CHECK(install::mirrors_at({}).front().text() == "https://developer.download.nvidia.com/compute");
}

TEST_CASE("An S3 place follows the AWS variables") {
  const auto address = [](const char* place, const os::Variables& variables) {
    Progress silent;
    return install::shared_cache_at(place, {}, variables, silent).url.text();
  };
  CHECK(address("s3://b/p", {{"AWS_REGION", "eu-west-1"}}) ==
        "https://b.s3.eu-west-1.amazonaws.com/p");
  CHECK(address("s3://b.c/p", {}) == "https://s3.us-east-1.amazonaws.com/b.c/p");
  CHECK(address("s3://b", {{"AWS_ENDPOINT_URL", "http://127.0.0.1:9/"}}) == "http://127.0.0.1:9/b");
}

}  // namespace
}  // namespace minictk::net
