#include "minictk/toolkit/subsets.hpp"

#include "testing.hpp"

namespace minictk::toolkit {
namespace {

TEST_CASE("Slim keeps a static library that has no shared twin") {
  Members members;
  const auto kept = split(
      "lib/libcudart.so lib/libcudart_static.a lib/libcudadevrt.a lib/libculibos.a "
      "lib/libnvrtc.so.12 lib/libnvptxcompiler_static.a "
      "lib/libcufft.so lib/x64/nvrtc.lib lib/x64/cudart.lib lib/x64/cudart_static.lib",
      " ");
  const auto dropped = split(
      "lib/libnvrtc_static.a lib/libnvrtc.alt.so.12 lib/libcufft_static_nocallback.a "
      "lib/x64/nvrtc_static.lib",
      " ");
  for (const auto& path : kept) members.push_back({path});
  const auto expected = members;
  for (const auto& path : dropped) members.push_back({path});
  CHECK(members_within(Subset::slim, members) == expected);
  for (const auto& member : members)
    CHECK(is_probably_outside(Subset::slim, member, false) == contains(dropped, member.path));
}

}  // namespace
}  // namespace minictk::toolkit
