#include "minictk/select/fixed_paths.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cuda/provides.hpp"
#include "minictk/select/other_cuda.hpp"
#include "minictk/toolkit/plan.hpp"

namespace minictk::select {
namespace {

// An override reaches every make and every assignment, so the variable must mean nothing else.
bool means_the_toolkit(const detect::FixedPath& fixed, bool is_root_or_nvcc) {
  const auto name = lower_case(fixed.variable);
  const auto has = [&](const char* part) { return contains(name, part); };
  if (name.empty() || name == "prefix" || has("install_prefix") || has("dest") || has("cudnn") ||
      has("nccl"))
    return false;
  return has("cuda") || has("nvcc") || (is_root_or_nvcc && !fixed.has_other_values);
}

// The same place in the toolkit; nothing unless a variable can and should lead there.
std::optional<std::string> moved_to(const Path& root, const detect::FixedPath& fixed,
                                    const cuda::FindCuda& find) {
  const auto around = cuda::root_around(fixed.path);
  const auto rest = fixed.path.substr(around.size());
  if (!means_the_toolkit(fixed, rest.size() <= 1 || rest == "/bin/nvcc")) return std::nullopt;
  if (cuda::usual_root_in(around) != around) {
    const auto found = find(fixed.path);
    if (!found ||
        (found->is_shared && !cuda::is_name_of_a_root(fixed.variable) && rest != "/bin/nvcc"))
      return std::nullopt;
  }
  return root.text() + rest;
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

// Whether an option such as -L names a folder of the toolkit's before that path.
bool follows_ours(const std::string& option, const std::string& path, const Strings& words,
                  const toolkit::Toolkit& toolkit) {
  const auto end = std::ranges::find(words, path, path_in);
  return std::any_of(words.begin(), end, [&](const std::string& word) {
    return word.starts_with(option) && path_in(word).starts_with(toolkit.root.text());
  });
}

bool supplies_a_library(const std::string& path, const cuda::InstalledCuda& other,
                        const Strings& words, const toolkit::Toolkit& toolkit) {
  if (name_of(path).starts_with("libcu")) return true;
  const bool is_nvcc = name_of(words.front()) == "nvcc";
  // The exports give nvcc and LDFLAGS the toolkit's libraries and its guards first.
  const auto has_guards = [](const std::string& word) {
    return word.ends_with(toolkit::linker_folder);
  };
  if ((other.is_shared && is_nvcc) || std::ranges::any_of(words, has_guards)) return false;
  // Debian keeps CUDA in a folder below it.
  if (path == "/usr/lib") return false;

  auto linked = cuda_components_linked_by(words);
  if (is_nvcc) linked.emplace_back("cudart");
  const bool is_second = follows_ours("-L", path, words, toolkit);
  return std::ranges::any_of(linked, [&](const std::string& stem) {
    return !(is_second && toolkit.tree.has(stem)) &&
           !(stem == "cudart" && contains(path, "/stubs"));
  });
}

bool brings_it_in(const std::string& path, const cuda::InstalledCuda& other, const Strings& words,
                  const toolkit::Toolkit& toolkit) {
  const auto rest = path.substr(std::min(other.root.size(), path.size()));
  if (contains(rest, "/bin/")) return name_of(path) == "nvcc";
  if (contains(rest, "include")) {
    // An on-demand toolkit has every header.
    if (toolkit.tree.is_on_demand && follows_ours("-I", path, words, toolkit)) return false;
    return !other.is_shared || puts_headers_first(path, words);
  }
  return contains(rest, "lib") ? supplies_a_library(path, other, words, toolkit) : !other.is_shared;
}

}  // namespace

std::string with_make_variable(const std::string& flags, const std::string& name,
                               const std::string& value) {
  if (contains(" " + flags, " " + name + "=")) return flags;
  return fmt::format("{}{}{}={}", flags, flags.empty() ? "" : " ", name,
                     replace_all(replace_all(value, "\\", "\\\\"), " ", "\\ "));
}

std::map<std::string, std::string> overrides_for(const detect::FixedPaths& paths, const Path& root,
                                                 const os::Variables& own,
                                                 const cuda::FindCuda& find) {
  std::map<std::string, std::string> overrides;
  auto flags = own.get("MAKEFLAGS");
  for (const auto& fixed : paths) {
    const auto& name = fixed.variable;
    const auto ours = moved_to(root, fixed, find);
    if (!ours || (fixed.is_default && !own.get(name).empty())) continue;
    if (may_be_exported(fixed))
      overrides.emplace(name, *ours);
    else
      flags = with_make_variable(flags, name, *ours);
  }
  if (flags != own.get("MAKEFLAGS")) overrides["MAKEFLAGS"] = flags;
  return overrides;
}

cuda::Findings judge_fixed_paths(const detect::FixedPaths& paths, bool are_used,
                                 const toolkit::Toolkit& toolkit, const cuda::FindCuda& find) {
  cuda::Findings findings;
  for (const auto& fixed : paths) {
    if (!fixed.is_certain || moved_to(toolkit.root, fixed, find)) continue;
    const auto found = find(fixed.path);
    if (found && found->is_other_than(toolkit.tree.version) &&
        brings_it_in(fixed.path, *found, {"cc"}, toolkit)) {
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

bool may_lead_to_another_cuda(const detect::FixedPaths& paths, const toolkit::Toolkit& toolkit,
                              const cuda::FindCuda& find) {
  return std::ranges::any_of(paths, [&](const detect::FixedPath& fixed) {
    return !moved_to(toolkit.root, fixed, find) &&
           (fixed.path.empty() || other_cuda_at(fixed.path, toolkit, find));
  });
}

cuda::Findings judge_words(const Strings& words, const std::string& user,
                           const toolkit::Toolkit& toolkit, const cuda::FindCuda& find) {
  for (const auto& word : words) {
    const auto path = path_in(word);
    const auto other = other_cuda_at(path, toolkit, find);
    if (other && brings_it_in(path, *other, words, toolkit))
      return {mismatch(user, *other, toolkit)};
  }
  return {};
}

}  // namespace minictk::select
