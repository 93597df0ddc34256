#include "minictk/detect/planned_torch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "minictk/base/limits.hpp"
#include "minictk/detect/requirements.hpp"
#include "minictk/detect/source_tree.hpp"
#include "minictk/detect/torch_in_files.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::detect {
namespace {

std::string text_of_lock(const Path& file) {
  if (os::info_behind(file).value_or(os::FileInfo()).type != os::FileInfo::Type::file) return "";
  return os::read_file(file, limits::document_bytes).value_or("");
}

TorchLines lines_in(const Path& file, const Installation& installation) {
  const auto name = file.name();
  if (name == "pyproject.toml")
    return torchs_cuda_in_pyproject(read_source(file), installation, file.parent());
  if (name.ends_with(".txt"))
    return torchs_cuda_in_requirements(with_included_files({"-r " + name}, file.parent()),
                                       installation);
  return torchs_cuda_in_lock(text_of_lock(file), installation);
}

// Files of one rank are equals, and a lower rank comes first. Nothing for a file that says nothing.
std::optional<int> rank_of(const std::string& name, Installer installer) {
  // Those read a lock only if the command names it.
  if ((installer == Installer::pip || installer == Installer::uv_pip) && is_python_lock(name))
    return std::nullopt;
  if (name == "uv.lock") return 0;
  if (name == "pylock.toml") return 1;
  if (is_python_lock(name)) return 2;
  if (name == "pyproject.toml") return 3;
  if (name == "requirements.txt") return 4;
  return language_of(name) == Language::requirements ? std::optional(5) : std::nullopt;
}

std::optional<PlannedTorch> one_of(const std::map<cuda::Version, std::string>& files) {
  if (files.empty()) return std::nullopt;
  const auto& [oldest, file] = *files.begin();
  const auto& [newest, other] = *files.rbegin();
  return PlannedTorch{oldest, file,
                      oldest == newest ? "" : fmt::format("CUDA {} in {}", newest.label(), other)};
}

std::optional<PlannedTorch> planned_in(const Path& folder, Installation installation) {
  const auto pinned = split(
      installation.is_python_certain ? "" : read_source(folder / ".python-version"), " \r\n-@");
  for (const auto& word : pinned) {
    if (const auto version = cuda::Version::parse(word); version && version->size() > 1)
      installation.python = version->line();
  }
  std::map<int, std::set<std::string>> by_rank;
  for (const auto& name : os::list_folder(folder)) {
    if (const auto rank = rank_of(name, installation.installer)) by_rank[*rank].insert(name);
  }
  for (const auto& [rank, names] : by_rank) {
    std::map<cuda::Version, std::string> files;
    for (const auto& name : names) {
      for (const auto& line : lines_in(folder / name, installation)) files.emplace(line, name);
    }
    const bool is_settled =
        files.empty() && std::ranges::any_of(names, [&](const std::string& name) {
          if (name == "requirements.txt")
            return pins_torch(with_included_files({"-r " + name}, folder));
          return is_python_lock(name) && lock_has_torch(text_of_lock(folder / name));
        });
    if (!files.empty() || is_settled) return one_of(files);
  }
  return std::nullopt;
}

}  // namespace

std::optional<PlannedTorch> find_planned_torch(const Path& start, const Path& project,
                                               const Strings& command, Installation installation) {
  const auto named = as_requirements(command);
  std::map<cuda::Version, std::string> files;
  for (const auto& line : named) {
    if (!line.starts_with("-r ") || !line.ends_with(".toml")) continue;
    for (const auto& found : lines_in(os::absolute((start / line.substr(3)).text()), installation))
      files.emplace(found, line.substr(3));
  }
  if (!files.empty()) return one_of(files);

  const auto requirements = with_included_files(named, start);
  for (const auto& line : torchs_cuda_in_requirements(requirements, installation))
    files.emplace(line, "the command");
  if (!files.empty() || pins_torch(requirements)) return one_of(files);
  std::ranges::copy_if(named, std::back_inserter(installation.index_options),
                       is_index_without_cuda);
  for (auto folder = project;; folder = folder.parent()) {
    try {
      if (auto planned = planned_in(folder, installation)) return planned;
    } catch (const os::Denied&) {
      return std::nullopt;
    }
    if (os::is_visible(folder / ".git") || folder.parent() == folder) return std::nullopt;
  }
}

}  // namespace minictk::detect
