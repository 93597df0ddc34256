#include "minictk/source/conda/downloads.hpp"

#include <algorithm>
#include <functional>

#include "minictk/base/error.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/source/conda/listing.hpp"

namespace minictk::source::conda {
namespace {

// Later versions keep them in folders that spell their address, and earlier ones do not.
void find_downloads(const Path& folder, Downloads& found, int depth = 0) {
  const auto names = os::list_folder(folder);
  for (const auto& name : names) {
    const bool is_package = contains(name, ".conda") || contains(name, ".tar.bz2");
    const bool is_unpacked = contains(names, name + ".conda") || contains(names, name + ".tar.bz2");
    // A package's link may lead anywhere.
    const auto type = os::info(folder / name).value_or(os::FileInfo()).type;
    const bool is_folder = type == os::FileInfo::Type::folder;
    if (is_package && !is_folder) found.emplace(name, folder / name);
    if (is_folder && !is_unpacked && name != "cache" && depth < 12 &&
        !os::exists(folder / name / "info"))
      find_downloads(folder / name, found, depth + 1);
  }
}

void try_to(const std::function<void()>& tidy) {
  try {
    tidy();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next run tries again.
  }
}

}  // namespace

Downloads downloads_in(const Path& folder) {
  Downloads found;
  find_downloads(folder, found);
  return found;
}

std::optional<Path> download_of(const cuda::Package& package, const Downloads& downloads) {
  const auto found = downloads.find(std::string(name_of(package.file)));
  return found == downloads.end() ? std::nullopt : std::optional(found->second);
}

// A file under way may have a longer name.
std::uint64_t bytes_arrived(const cuda::Packages& packages, const Downloads& downloads) {
  std::uint64_t bytes = 0;
  for (const auto& package : packages) {
    const std::string name(name_of(package.file));
    const auto found = downloads.lower_bound(name);
    if (found == downloads.end() || !found->first.starts_with(name)) continue;
    bytes += std::min(os::info(found->second).value_or(os::FileInfo()).size, package.size);
  }
  return bytes;
}

// Two components may share a package, so either may be gone.
void move_with_folder(const Path& file, const cuda::Package& package, const Path& to) {
  for (const auto& path : {file, file.parent() / package.folder_name()}) {
    if (os::exists(path)) os::move(path, to / path.name());
  }
}

void sweep(const Path& folder) {
  Strings runs;
  try_to([&] { runs = os::list_folder(folder); });
  for (const auto& run : runs) {
    if (run == kept_folder) continue;
    try_to([&] {
      for (const auto& [name, file] : downloads_in(folder / run)) {
        os::make_folders(folder / kept_folder);
        os::move(file, folder / kept_folder / name);
      }
    });
    try_to([&] { os::remove_tree(folder / run); });
  }
}

}  // namespace minictk::source::conda
