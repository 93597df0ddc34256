#pragma once

#include "minictk/base/digest.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/store/cache.hpp"
#include "minictk/store/receipt.hpp"

namespace minictk::store {

// One archive, unpacked.
struct Entry {
  Path folder;
  Members members;

  std::string name() const { return folder.name(); }
  Path files() const { return folder / "files"; }
  bool is_intact(Scrutiny scrutiny) const;
};

std::string full_entry_name(const Sha256& archive);
std::string slim_entry_name(const Sha256& archive);
// Unpacked files cannot prove an archive's digest, so a bundle's serve that bundle's key alone.
std::string bundle_entry_name(const Sha256& archive, const std::string& key);
bool is_from_bundle(const std::string& entry_name);
bool is_entry_name(const std::string& name);

// Nothing if it is absent or its receipt is damaged. Its files are not looked at.
std::optional<Entry> read_entry(const Cache& cache, const std::string& name);

// The only way into the store. Removes itself unless it is published.
class Staging {
 public:
  Staging(const Cache& cache, const std::string& stem)
      : cache_(cache), scratch_(cache.staging() / stem) {}

  Path files() const { return scratch_.path() / "files"; }
  // One rename. An intact entry of that name that got there first is as good, unless `replace`.
  Entry publish(const std::string& name, Members members, bool replace = false) const;

 private:
  const Cache& cache_;
  os::Scratch scratch_;
};

}  // namespace minictk::store
