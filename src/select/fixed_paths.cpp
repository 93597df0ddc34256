#include "minictk/select/fixed_paths.hpp"

#include <fmt/format.h>

#include "minictk/cuda/provides.hpp"
#include "minictk/select/other_cuda.hpp"

namespace minictk::select {
namespace {

// The same place in the toolkit; nothing unless the path is a toolkit's.
std::optional<std::string> moved_to(const Path& root, const detect::FixedPath& fixed,
                                    const cuda::FindCuda& find) {
  const auto around = cuda::root_around(fixed.path);
  if (cuda::usual_root_in(around) != around) {
    const auto found = find(fixed.path);
    const auto name = lower_case(fixed.variable);
    const bool is_named_for_it = contains(name, "cuda") || contains(name, "nvcc");
    if (!found || (found->is_shared && !is_named_for_it)) return std::nullopt;
  }
  return root.text() + fixed.path.substr(around.size());
}

// A cloned project may not have any other variable set.
bool may_be_exported(const detect::FixedPath& fixed) {
  return fixed.is_default && fixed.variable.starts_with("CUDA");
}

cuda::Finding mismatch(const std::string& user, const cuda::InstalledCuda& other,
                       const toolkit::Toolkit& toolkit) {
  return {.name = "fixed-path",
          .advice = {fmt::format("{} has the path {} fixed, where {} lies, and this toolkit is {}",
                                 user, other.root, other.title(), toolkit.tree.title()),
                     cuda::advice_on_fixed_root(other.root, user).fix + ", or use --cuda " +
                         other.release.label()},
          .fails_the_build = true,
          .is_mismatch = true};
}

// A compiler keeps the system's folders in their places, whatever names them.
bool would_come_first(const std::string& path, const cuda::InstalledCuda& other) {
  return !other.is_shared || name_of(path) == "nvcc";
}

}  // namespace

std::map<std::string, std::string> overrides_for(const detect::FixedPaths& paths, const Path& root,
                                                 const os::Variables& own,
                                                 const cuda::FindCuda& find) {
  std::map<std::string, std::string> overrides;
  auto flags = own.get("MAKEFLAGS");
  for (const auto& fixed : paths) {
    const auto& name = fixed.variable;
    const auto ours = name.empty() ? std::nullopt : moved_to(root, fixed, find);
    if (!ours || (fixed.is_default && !own.get(name).empty())) continue;
    if (may_be_exported(fixed))
      overrides.emplace(name, *ours);
    else if (!contains(" " + flags, " " + name + "="))
      flags += fmt::format("{}{}={}", flags.empty() ? "" : " ", name,
                           replace_all(replace_all(*ours, "\\", "\\\\"), " ", "\\ "));
  }
  if (flags != own.get("MAKEFLAGS")) overrides["MAKEFLAGS"] = flags;
  return overrides;
}

cuda::Findings judge_fixed_paths(const detect::FixedPaths& paths, bool are_used,
                                 const toolkit::Toolkit& toolkit, const cuda::FindCuda& find) {
  cuda::Findings findings;
  for (const auto& fixed : paths) {
    if (!fixed.is_certain || !fixed.variable.empty()) continue;
    const auto found = find(fixed.path);
    if (found && found->is_other_than(toolkit.tree.version) &&
        would_come_first(fixed.path, *found)) {
      findings.push_back(mismatch(fixed.place, *found, toolkit));
      findings.back().is_mismatch = are_used;
      findings.back().fails_the_build = are_used;
      continue;
    }
    // The exports make up for a folder that is not there, but not for a program or a file.
    const auto root = cuda::usual_root_in(fixed.path);
    const bool is_folder =
        fixed.path != root && !contains(name_of(fixed.path), ".") && !contains(fixed.path, "/bin/");
    if (!found && !root.empty() && !is_folder)
      findings.push_back({"fixed-path", cuda::advice_on_fixed_root(root, fixed.place)});
  }
  return findings;
}

cuda::Findings judge_words(const Build& build, const toolkit::Toolkit& toolkit,
                           const cuda::FindCuda& find) {
  for (const auto& word : build.words) {
    const auto path = path_in(word);
    const auto found = path.empty() ? std::nullopt : find(path);
    if (found && found->is_other_than(toolkit.tree.version) && would_come_first(path, *found))
      return {mismatch("the command", *found, toolkit)};
  }
  return {};
}

}  // namespace minictk::select
