#include "minictk/toolkit/toolkit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/json.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/toolkit/plan.hpp"

namespace minictk::toolkit {

Path stamp_path(const Path& root) { return root / records_folder / "stamp.json"; }

Path receipt_path(const Path& root) { return root / records_folder / "receipt"; }

std::optional<Toolkit> Toolkit::open(const Path& root) {
  const auto text = os::read_file(stamp_path(root), limits::document_bytes);
  if (!text) return std::nullopt;
  try {
    const auto json = parse_json(*text, "the stamp", ErrorKind::untrusted);
    Toolkit toolkit{root, cuda::Selection::from_json(json.at("selection")),
                    json.at("entries").get<Strings>(), json.at("copied").get<bool>(),
                    json.at("mended_for_glibc").get<Strings>()};
    for (const auto& probe : json.at("probes").items())
      toolkit.probes.push_back({.path = probe.key(), .size = probe.value().get<std::uint64_t>()});
    const bool is_sound = json.at("format") == 1 && json.at("key") == toolkit.selection.key() &&
                          toolkit.entries.size() == toolkit.selection.artifacts.size() &&
                          std::ranges::all_of(toolkit.entries, store::is_entry_name);
    return is_sound ? std::optional(std::move(toolkit)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

void Toolkit::write_stamp() const {
  Json json = {{"format", 1},
               {"key", selection.key()},
               {"selection", selection.to_json()},
               {"entries", entries},
               {"copied", is_copied},
               {"mended_for_glibc", mended},
               {"probes", Json::object()}};
  for (const auto& probe : probes) json["probes"][probe.path] = probe.size;
  os::write_file(stamp_path(root), json_text(json));
}

bool Toolkit::is_from_bundle() const { return std::ranges::any_of(entries, store::is_from_bundle); }

bool Toolkit::seems_present() const {
  return std::ranges::all_of(probes, [&](const Member& probe) {
    const auto found = os::info(root / probe.path);
    return found && found->size == probe.size;
  });
}

Strings Toolkit::find_damage(store::Scrutiny scrutiny) const {
  const auto members = store::read_receipt(receipt_path(root));
  if (!members) return {fmt::format("{}/receipt", records_folder)};
  Strings damaged;
  for (const auto& member : *members) {
    if (!store::is_intact(root, member, scrutiny)) damaged.push_back(member.path);
  }
  return damaged;
}

void refuse_unusable_root(const Path& root, bool on_windows) {
  const auto& text = root.text();
  const auto at = text.find_first_of(on_windows ? "$`\";%" : "$`\":");
  if (at == std::string::npos && !has_control_character(text)) return;
  const auto culprit = at == std::string::npos ? "a newline or other control character"
                                               : in_quotes(text.substr(at, 1));
  throw Error(ErrorKind::request,
              fmt::format("a toolkit cannot lie at {}: nvcc or PATH cannot bear {} in its path",
                          in_quotes(text), culprit),
              "name another folder with --prefix or --cache-dir");
}

}  // namespace minictk::toolkit
