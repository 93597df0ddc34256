#include "minictk/base/text.hpp"

#include "testing.hpp"

namespace minictk {
namespace {

std::string decoded(const std::string& bytes, std::size_t piece) {
  std::string text;
  std::string pending;
  for (std::size_t at = 0; at < bytes.size(); at += piece)
    text += take_utf8(pending.append(bytes, at, piece));
  return text;
}

TEST_CASE("UTF-16 becomes UTF-8, in pieces of any size") {
  const std::string little("\xff\xfex\0\xe9\0\x3d\xd8\x00\xde", 10);
  const std::string big("\xfe\xff\0x\0\xe9\xd8\x3d\xde\x00", 10);
  for (std::size_t piece = 1; piece <= 10; ++piece) {
    CHECK(decoded(little, piece) == "x\xc3\xa9\xf0\x9f\x98\x80");
    CHECK(decoded(big, piece) == decoded(little, piece));
  }
  CHECK(decoded(std::string("\xff\xfex\0\x00\xdey\0", 8), 8) == "x");
}

TEST_CASE("Other text only loses its mark") {
  CHECK(decoded("\xef\xbb\xbfx", 9) == "x");
  CHECK(decoded("gr\xf6\xdf", 1) == "gr\xf6\xdf");
}

}  // namespace
}  // namespace minictk
