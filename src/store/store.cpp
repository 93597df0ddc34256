#include "minictk/store/store.hpp"

#include <algorithm>

namespace minictk::store {

bool Entry::is_intact(Scrutiny scrutiny) const {
  const auto root = files();
  return std::ranges::all_of(members, [&](const Member& member) {
    return !member.is_file() || store::is_intact(root, member, scrutiny);
  });
}

std::string full_entry_name(const Sha256& archive) { return archive.hex(); }

std::string slim_entry_name(const Sha256& archive) { return archive.hex() + "-slim"; }

std::string bundle_entry_name(const Sha256& archive, const std::string& key) {
  return archive.hex() + "-bundle" + key.substr(key.rfind('-'));
}

bool is_from_bundle(const std::string& entry_name) { return contains(entry_name, "-bundle-"); }

bool is_entry_name(const std::string& name) {
  return Sha256::parse(name.substr(0, 64)) && !contains(name, "/");
}

std::optional<Entry> read_entry(const Cache& cache, const std::string& name) {
  const auto folder = cache.store() / name;
  auto members = read_receipt(folder / "receipt");
  return members ? std::optional(Entry{folder, std::move(*members)}) : std::nullopt;
}

Entry Staging::publish(const std::string& name, Members members, bool replace) const {
  os::write_file(scratch_.path() / "receipt", receipt_text(members));
  const auto folder = cache_.store() / name;
  while (!os::rename(scratch_.path(), folder)) {
    auto earlier = replace ? std::nullopt : read_entry(cache_, name);
    if (earlier && earlier->is_intact(Scrutiny::quick)) return std::move(*earlier);
    cache_.discard(folder);
  }
  return {folder, std::move(members)};
}

}  // namespace minictk::store
