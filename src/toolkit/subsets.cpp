#include "minictk/toolkit/subsets.hpp"

#include <algorithm>
#include <set>

#include "minictk/base/path.hpp"
#include "minictk/base/text.hpp"

namespace minictk::toolkit {
namespace {

bool is_alt(std::string_view path) { return contains(name_of(path), ".alt."); }

// The path of a static library without "_static..." or its extension; nothing for any other file.
std::optional<std::string> static_stem(const std::string& path) {
  const auto name = name_of(path);
  const auto mark = name.find("_static");
  const bool is_static =
      name.ends_with(".a") || (name.ends_with(".lib") && mark != std::string_view::npos);
  if (!is_static) return std::nullopt;
  const auto stem = name.substr(0, std::min(mark, name.rfind('.')));
  // nvcc links the static runtime by default.
  if (stem == "libcudart" || stem == "cudart") return std::nullopt;
  return path.substr(0, path.size() - name.size() + stem.size());
}

// The same for a shared library or an import library.
std::optional<std::string> shared_stem(const std::string& path) {
  const auto name = name_of(path);
  auto end = name.ends_with(".so") ? name.size() - 3 : name.find(".so.");
  if (name.ends_with(".lib") && !contains(name, "_static")) end = name.size() - 4;
  if (end == std::string_view::npos) return std::nullopt;
  return path.substr(0, path.size() - name.size() + end);
}

}  // namespace

bool is_probably_outside(Subset subset, const std::string& path) {
  if (subset == Subset::all) return false;
  if (is_alt(path)) return true;
  // Known to have no twin. One that is missing here costs a second unpacking, never a file.
  const auto name = name_of(path);
  if (contains(name, "nvptxcompiler") || contains(name, "lapack") || contains(name, "metis"))
    return false;
  return contains(name, "_static") && static_stem(path);
}

Members members_within(Subset subset, const Members& members) {
  if (subset == Subset::all) return members;
  std::set<std::string> shared;
  for (const auto& member : members) {
    if (auto stem = shared_stem(member.path)) shared.insert(std::move(*stem));
  }
  Members kept;
  for (const auto& member : members) {
    const auto stem = static_stem(member.path);
    if (!is_alt(member.path) && !(stem && shared.contains(*stem))) kept.push_back(member);
  }
  return kept;
}

bool has_all_of(Subset subset, const Members& members) {
  return std::ranges::none_of(members_within(subset, members), [](const Member& member) {
    return member.type == Member::Type::left_out;
  });
}

}  // namespace minictk::toolkit
