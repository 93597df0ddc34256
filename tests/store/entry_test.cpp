#include "minictk/store/entry.hpp"

#include "testing.hpp"

namespace minictk::store {
namespace {

TEST_CASE("An entry's name says what it holds and what proves it") {
  const auto archive = Sha256::of("archive");
  const auto part = EntryId::of_part(archive, Subset::link_only, Proof::ranges, Sha256::of("a"));
  auto bundled = EntryId::of_bundle(archive, {});
  bundled.proof = Proof::bundled_ranges;
  bundled.origin = origin_tag("https://mirror.test/cuda/redist");
  for (const auto& id : {bundled, EntryId{archive}, EntryId{archive, Subset::slim}, part,
                         EntryId::of_bundle(archive, {})})
    CHECK(EntryId::parse(id.name()) == id);
  CHECK(part.name().starts_with(archive.hex() + "-link-only-ranges-"));
  CHECK_FALSE(EntryId::parse(archive.hex() + "-other"));
}

}  // namespace
}  // namespace minictk::store
