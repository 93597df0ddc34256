#pragma once

#include "minictk/base/digest.hpp"
#include "minictk/base/subset.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/store/cache.hpp"
#include "minictk/store/receipt.hpp"

namespace minictk::store {

// What vouches for an entry's files.
enum class Proof : std::uint8_t {
  // The SHA-256 of the whole archive.
  archive,
  // A lock's SHA-256 over the kept files.
  pinned,
  // Only the server of the manifest, from which they were read.
  ranges,
  // Only whoever wrote the bundle.
  bundle,
  // A bundle that was packed from such ranges.
  bundled_ranges,
};

// Stands for the folder of a mirror, and tells nothing of its address.
std::string origin_tag(std::string_view address);

// What an entry holds, and how far it is trusted.
struct EntryId {
  Sha256 archive;
  Subset subset = Subset::all;
  Proof proof = Proof::archive;
  // With any lesser proof a digest of the files themselves, so that two that claim one archive
  // never share an entry.
  std::string contents = {};
  // For unverified ranges, the `origin_tag` of their server. An earlier minictk did not record it.
  std::string origin = {};

  static EntryId of_bundle(const Sha256& archive, const Members& members);
  static EntryId of_part(const Sha256& archive, Subset subset, Proof proof, const Sha256& files,
                         std::string origin = {});
  static std::optional<EntryId> parse(std::string_view name);
  std::string name() const;

  bool is_verified() const { return proof == Proof::archive; }
  bool is_from_bundle() const { return proof == Proof::bundle || proof == Proof::bundled_ranges; }
  bool is_unverified_part() const {
    return proof == Proof::ranges || proof == Proof::bundled_ranges;
  }
  bool operator==(const EntryId&) const = default;
};

using EntryIds = std::vector<EntryId>;

// One archive, unpacked.
struct Entry {
  EntryId id;
  Path folder;
  Members members;

  Path files() const { return folder / "files"; }
};

using Entries = std::vector<Entry>;

// Nothing if it is absent or damaged.
std::optional<Entry> open_entry(const Cache& cache, const EntryId& id);
// The best entry for that much of an archive: a verified one, else one of `trusted`.
std::optional<Entry> find_entry(const Cache& cache, const Sha256& archive, Subset subset,
                                const EntryIds& trusted = {});

// The only way into the store. Removes itself unless it is published.
class Staging {
 public:
  Staging(const Cache& cache, const std::string& base_name)
      : cache_(cache), scratch_(cache.staging() / base_name) {}

  Path files() const { return scratch_.path() / "files"; }
  // One rename. An intact entry of that name that got there first is as good, unless `replace`.
  // Otherwise its files are replaced one by one, so that none is ever missing for its readers.
  Entry publish(const EntryId& id, Members members, bool replace = false) const;

 private:
  const Cache& cache_;
  os::Scratch scratch_;
};

}  // namespace minictk::store
