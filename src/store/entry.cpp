#include "minictk/store/entry.hpp"

namespace minictk::store {
namespace {

constexpr std::size_t archive_digits = 64;
constexpr std::array proofs = {Proof::archive, Proof::pinned, Proof::ranges, Proof::bundle,
                               Proof::bundled_ranges};
constexpr std::array<std::string_view, proofs.size()> proof_marks = {"", "-pinned-", "-ranges-",
                                                                     "-bundle-", "-bundle-ranges-"};
constexpr std::string_view origin_mark = "-from-";

std::string last_digits_of(std::string_view name) {
  return std::string(name.substr(name.find_last_not_of("0123456789abcdef") + 1));
}

std::vector<Subset> largest_first() {
  std::vector subsets{Subset::all};
  for (const auto& row : subset_rows) subsets.push_back(row.subset);
  return subsets;
}

void move_files(const Path& from, const Path& to) {
  const bool is_folder = os::is_folder(from);
  if (const auto there = os::info(to);
      there && (there->type == os::FileInfo::Type::folder) != is_folder)
    os::remove_tree(to);
  if (!is_folder) {
    os::move(from, to);
    return;
  }
  os::make_folder(to);
  for (const auto& name : os::list_folder(from)) move_files(from / name, to / name);
}

}  // namespace

std::string origin_tag(std::string_view address) { return Sha256::of(address).hex().substr(0, 12); }

EntryId EntryId::of_bundle(const Sha256& archive, const Members& members) {
  return {archive, Subset::all, Proof::bundle, contents_digest(members).hex().substr(0, 20)};
}

EntryId EntryId::of_part(const Sha256& archive, Subset subset, Proof proof, const Sha256& files,
                         std::string origin) {
  return {archive, subset, proof, files.hex().substr(0, 32), std::move(origin)};
}

std::optional<EntryId> EntryId::parse(std::string_view name) {
  const auto archive = Sha256::parse(name.substr(0, archive_digits));
  if (!archive) return std::nullopt;
  const auto before_origin = name.substr(0, name.find(origin_mark));
  const auto digits = last_digits_of(before_origin);
  const auto origin = before_origin == name ? "" : last_digits_of(name);
  for (const auto subset : largest_first()) {
    for (const auto proof : proofs) {
      EntryId id{*archive, subset, proof, proof == Proof::archive ? "" : digits, origin};
      if (id.name() == name) return id;
    }
  }
  return std::nullopt;
}

std::string EntryId::name() const {
  auto name = archive.hex();
  if (subset != Subset::all) name.append("-").append(row_of(subset).name);
  name.append(proof_marks.at(static_cast<std::size_t>(proof))).append(contents);
  if (!origin.empty()) name.append(origin_mark).append(origin);
  return name;
}

std::optional<Entry> open_entry(const Cache& cache, const EntryId& id) {
  const auto folder = cache.store() / id.name();
  auto members = read_receipt(folder / "receipt");
  if (!members) return std::nullopt;
  Entry entry{id, folder, std::move(*members)};
  const auto files = entry.files();
  for (const auto& member : entry.members) {
    if (member.is_file() && !check_and_restore_metadata(files, member, Depth::quick))
      return std::nullopt;
  }
  return entry;
}

std::optional<Entry> find_entry(const Cache& cache, const Sha256& archive, Subset subset,
                                const EntryIds& trusted) {
  EntryIds candidates;
  for (const auto held : largest_first()) candidates.push_back({archive, held});
  candidates.insert(candidates.end(), trusted.begin(), trusted.end());
  for (const auto& id : candidates) {
    if (id.archive != archive || !includes(id.subset, subset)) continue;
    if (auto entry = open_entry(cache, id)) return entry;
  }
  return std::nullopt;
}

Entry Staging::publish(const EntryId& id, Members members, bool replace) const {
  os::write_file(scratch_.path() / "receipt", receipt_text(members));
  const auto folder = cache_.store() / id.name();
  if (os::info(folder) && !os::is_folder(folder)) os::remove_file(folder);
  if (os::rename(scratch_.path(), folder)) return {id, folder, std::move(members)};
  if (auto earlier = replace ? std::nullopt : open_entry(cache_, id)) return std::move(*earlier);
  move_files(scratch_.path() / "files", folder / "files");
  move_files(scratch_.path() / "receipt", folder / "receipt");
  return {id, folder, std::move(members)};
}

}  // namespace minictk::store
