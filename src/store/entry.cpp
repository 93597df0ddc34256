#include "minictk/store/entry.hpp"

namespace minictk::store {
namespace {

constexpr std::size_t archive_digits = 64;
constexpr std::size_t contents_digits = 20;
constexpr std::string_view bundle_mark = "-bundle-";

}  // namespace

EntryId EntryId::unverified(const Sha256& archive, const Members& members) {
  return {.archive = archive,
          .unverified_contents = contents_digest(members).hex().substr(0, contents_digits)};
}

std::optional<EntryId> EntryId::parse(std::string_view name) {
  const auto archive = Sha256::parse(name.substr(0, archive_digits));
  if (!archive) return std::nullopt;
  EntryId id{*archive};
  const auto rest = name.substr(archive_digits);
  if (rest == "-slim") id.subset = Subset::slim;
  if (rest.starts_with(bundle_mark)) id.unverified_contents = rest.substr(bundle_mark.size());
  const bool is_hex =
      id.unverified_contents.find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_hex && id.name() == name ? std::optional(id) : std::nullopt;
}

std::string EntryId::name() const {
  if (!is_verified()) return archive.hex() + std::string(bundle_mark) + unverified_contents;
  return archive.hex() + (subset == Subset::slim ? "-slim" : "");
}

std::optional<Entry> open_entry(const Cache& cache, const EntryId& id) {
  const auto folder = cache.store() / id.name();
  auto members = read_receipt(folder / "receipt");
  if (!members) return std::nullopt;
  Entry entry{id, folder, std::move(*members)};
  const auto files = entry.files();
  for (const auto& member : entry.members) {
    if (member.is_file() && !check_and_redate(files, member, Scrutiny::quick)) return std::nullopt;
  }
  return entry;
}

std::optional<Entry> find_entry(const Cache& cache, const Sha256& archive, Subset subset,
                                const EntryIds& trusted) {
  EntryIds candidates{{archive, Subset::all}, {archive, Subset::slim}};
  candidates.insert(candidates.end(), trusted.begin(), trusted.end());
  for (const auto& id : candidates) {
    if (id.archive != archive || !holds(id.subset, subset)) continue;
    if (auto entry = open_entry(cache, id)) return entry;
  }
  return std::nullopt;
}

Entry Staging::publish(const EntryId& id, Members members, bool replace) const {
  os::write_file(scratch_.path() / "receipt", receipt_text(members));
  const auto folder = cache_.store() / id.name();
  while (!os::rename(scratch_.path(), folder)) {
    if (auto earlier = replace ? std::nullopt : open_entry(cache_, id)) return std::move(*earlier);
    cache_.discard(folder);
  }
  return {id, folder, std::move(members)};
}

}  // namespace minictk::store
