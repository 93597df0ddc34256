#include "minictk/install/shared_cache.hpp"

#include "testing.hpp"

namespace minictk::install {
namespace {

TEST_CASE("An S3 place follows the AWS variables") {
  const auto address = [](const char* place, const os::Variables& variables) {
    Progress silent;
    return SharedCache(place, {}, variables, silent).url().text();
  };
  CHECK(address("s3://b/p", {{"AWS_REGION", "eu-west-1"}}) ==
        "https://b.s3.eu-west-1.amazonaws.com/p");
  CHECK(address("s3://b.c/p", {}) == "https://s3.us-east-1.amazonaws.com/b.c/p");
  CHECK(address("s3://b", {{"AWS_ENDPOINT_URL", "http://127.0.0.1:9/"}}) == "http://127.0.0.1:9/b");
}

}  // namespace
}  // namespace minictk::install
