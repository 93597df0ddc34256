#include "minictk/base/digest.hpp"

#include "testing.hpp"

namespace minictk {
namespace {

TEST_CASE("SHA-256 gives the standard's value") {
  CHECK(Sha256::of("abc").hex() ==
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace
}  // namespace minictk
