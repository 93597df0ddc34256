#include "minictk/toolkit/toolkit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "minictk/base/json.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/toolkit/diff.hpp"
#include "minictk/toolkit/formats.hpp"

namespace minictk::toolkit {
namespace {

// Raised whenever the same archives make another tree, so that a cached one is brought up to date.
constexpr int current_layout = 5;

Path boot_path(const Path& root) { return root / records_folder / "boot"; }

bool was_used_since_boot(const Path& root) {
  static const auto boot = os::boot_id();
  return !boot.empty() && os::read_file(boot_path(root)) == boot;
}

std::optional<Toolkit> parse_stamp(const std::string& text, const Path& root, const Path& file) {
  try {
    const auto json = parse_json(text, os::native(file), ErrorKind::untrusted);
    Toolkit toolkit{root,
                    cuda::Tree::from_json(json.at("selection")),
                    {},
                    json.at("copied").get<bool>(),
                    json.at("mended_for_glibc").get<Strings>()};
    toolkit.tree.is_from_lock = json.value("from_lock", false);
    const auto layout = json.value("layout", 1);
    toolkit.is_outdated = layout < current_layout;
    toolkit.has_own_headers = layout >= 2;
    toolkit.could_keep_libraries = layout >= 3;
    toolkit.would_name_its_project = layout >= 3;
    for (const auto& name : json.at("entries").get<Strings>()) {
      if (const auto id = store::EntryId::parse(name)) toolkit.entries.push_back(*id);
    }
    for (const auto& probe : json.at("probes").items())
      toolkit.probes.push_back({.path = probe.key(), .size = probe.value().get<std::uint64_t>()});
    for (const auto& one : json.value("arrivals", Json::array())) {
      if (const auto id = store::EntryId::parse(string_member(one, "entry")))
        toolkit.arrivals.push_back({string_member(one, "name"), string_member(one, "version"),
                                    one.value("static", false) ? Subset::all : Subset::slim, *id});
    }
    const bool is_sound = json.at("format") == 1 && json.at("key") == toolkit.tree.key() &&
                          toolkit.entries.size() == toolkit.tree.artifacts.size();
    return is_sound ? std::optional(std::move(toolkit)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

// A warm command looks at one stamp several times, since another process may change it meanwhile.
std::optional<Toolkit> read_stamp(const Path& root, const Path& file) {
  static std::mutex mutex;
  static std::string last_text;
  static std::optional<Toolkit> last;
  auto text = os::read_file(file, limits::document_bytes);
  if (!text) return std::nullopt;
  const std::scoped_lock lock(mutex);
  if (!last || last->root != root || last_text != *text) {
    last = parse_stamp(*text, root, file);
    last_text = std::move(*text);
  }
  return last;
}

}  // namespace

Path stamp_path(const Path& root) { return root / records_folder / "stamp.json"; }
Path next_stamp_path(const Path& root) { return root / records_folder / "next-stamp.json"; }
Path receipt_path(const Path& root) { return root / records_folder / "receipt"; }
Path journal_path(const Path& root) { return root / records_folder / "journal"; }
Path shelf_path(const Path& root) { return root / records_folder / "changed"; }

Path shared_files_path(const Path& root) { return root / records_folder / "shared"; }

bool may_be_shared(const Member& member) {
  return member.is_file() && !member.path.starts_with("include/") &&
         !contains(member.path, "/include/");
}

std::optional<Toolkit> Toolkit::open(const Path& root) {
  return read_stamp(root, stamp_path(root));
}

std::optional<Toolkit> Toolkit::intended(const Path& root) {
  auto toolkit = open(root);
  if (!toolkit) toolkit = read_stamp(root, next_stamp_path(root));
  // The change may have ended between those two.
  return toolkit ? toolkit : open(root);
}

std::string Toolkit::stamp_text() const {
  Json json = {{"format", 1},
               {"layout", current_layout},
               {"key", tree.key()},
               {"selection", tree.to_json()},
               {"entries", Json::array()},
               {"copied", is_copied},
               {"mended_for_glibc", patched},
               {"probes", Json::object()}};
  if (tree.is_from_lock) json["from_lock"] = true;
  for (const auto& id : entries) json["entries"].push_back(id.name());
  for (const auto& probe : probes) json["probes"][probe.path] = probe.size;
  for (const auto& [stem, version, subset, entry] : arrivals)
    json["arrivals"].push_back({{"name", stem},
                                {"version", version},
                                {"static", subset == Subset::all},
                                {"entry", entry.name()}});
  return json_text(json);
}

bool Toolkit::has_arrived(const std::string& stem) const {
  return std::ranges::count(arrivals, stem, &Arrival::stem) > 0;
}

Strings Toolkit::only_on_offer() const {
  auto stems = tree.offers;
  std::erase_if(stems, [&](const std::string& stem) {
    return has_arrived(stem) ||
           std::ranges::count(tree.artifacts, stem, &cuda::Artifact::product) > 0;
  });
  return stems;
}

bool Toolkit::is_verified() const {
  return std::ranges::all_of(entries, &store::EntryId::is_verified);
}

bool Toolkit::rests_on_a_bundle() const {
  return std::ranges::any_of(entries, &store::EntryId::is_from_bundle);
}

bool Toolkit::rests_on_unverified_ranges() const {
  return std::ranges::any_of(entries, &store::EntryId::is_unverified_part);
}

bool Toolkit::spot_check_and_restore_metadata() const {
  const auto is_there = [&](const Member& probe) {
    const auto found = os::info(root / probe.path);
    return found && found->size == probe.size;
  };
  if (!std::ranges::all_of(probes, is_there)) return false;
  for (const auto& shared : store::read_receipt(shared_files_path(root)).value_or(Members())) {
    if (!store::check_and_restore_metadata(root, shared, store::Depth::quick)) return false;
  }
  if (was_used_since_boot(root)) return true;
  const auto members = store::read_receipt(receipt_path(root));
  return members && std::ranges::none_of(*members, [&](const Member& record) {
           const auto found = os::info(root / record.path);
           return found &&
                  is_cut_short({.path = {}, .size = found->size, .mtime = found->mtime}, record);
         });
}

void Toolkit::note_use() const {
  os::touch(stamp_path(root));
  try {
    if (!was_used_since_boot(root)) os::write_file(boot_path(root), os::boot_id());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a read-only tree is checked each time.
  }
}

bool Toolkit::has_users_libraries() const {
  if (tree.platform.is_windows()) return false;
  const auto linked =
      os::list_folder(root / "targets" / tree.platform.folder_in(tree.version) / "lib");
  return std::ranges::any_of(os::list_folder(root / "lib"),
                             [&](const std::string& name) { return !contains(linked, name); });
}

Strings Toolkit::find_damage(store::Depth depth) const {
  const auto members = store::read_receipt(receipt_path(root));
  if (!members) return {fmt::format("{}/receipt", records_folder)};
  Strings damaged;
  for (const auto& member : *members) {
    if (!store::check_and_restore_metadata(root, member, depth)) damaged.push_back(member.path);
  }
  return damaged;
}

void refuse_unusable_root(const Path& root, bool on_windows) {
  const auto& text = root.text();
  const auto refuse = [&](const std::string& reason) {
    throw Error(ErrorKind::request,
                fmt::format("a toolkit cannot lie at {}: {}", in_quotes(text), reason),
                "name another folder with --prefix or --cache-dir");
  };
  const auto refuse_for = [&](const std::string& culprit) {
    refuse(fmt::format("nvcc or a search path cannot bear {} in its path", culprit));
  };
  const auto at = text.find_first_of(on_windows ? "$`\";%" : "$`\":");
  if (at != std::string::npos) refuse_for(in_quotes(text.substr(at, 1)));
  if (has_control_character(text)) refuse_for("a newline or other control character");

  // A toolkit that lies in one of these places already may stay.
  const auto is_new = [&] {
    return !os::exists(root / records_folder) && !os::exists(store::Cache(root).toolkits());
  };
  // The loader splits its path there too.
  if (contains(text, ";") && is_new()) refuse_for(in_quotes(";"));
  // nvcc's shell makes one of them.
  if (contains(text, R"(\\)") && is_new()) refuse_for("two backslashes in a row");
  if (!is_utf8(text) && is_new()) refuse("it is not UTF-8, which JSON and most formats need");
}

}  // namespace minictk::toolkit
