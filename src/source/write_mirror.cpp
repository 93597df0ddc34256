#include "minictk/source/write_mirror.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "minictk/base/limits.hpp"
#include "minictk/base/parallel.hpp"
#include "minictk/cuda/releases.hpp"
#include "minictk/os/lock.hpp"
#include "minictk/source/partial.hpp"

namespace minictk::source {
namespace {

using cuda::Artifact;

bool is_copy_of(const Path& path, const Artifact& artifact) {
  const auto file = os::File::open_if_present(path);
  if (!file || file->size() != artifact.size) return false;
  Sha256Hasher hasher;
  os::for_each_chunk(*file, [&](std::string_view bytes) { hasher.update(bytes); });
  return hasher.finish() == artifact.sha256;
}

void copy_archive(const Mirrors& mirrors, const Artifact& artifact, const Path& folder,
                  const os::Cancellation& cancellation) {
  const auto path = folder / artifact.path_on_mirror();
  if (is_copy_of(path, artifact)) return;
  os::make_folders(path.parent());
  Partial partial(path + ".part", true);
  mirrors.try_each(artifact.path_on_mirror(), [&](const net::Url& url) {
    partial.fill(mirrors, url, artifact, [&] {
      partial.download(mirrors, url, artifact, [](std::uint64_t) {}, cancellation);
    });
    return true;
  });
  partial.move_to(path);
}

cuda::Manifest read_own_manifest(const Path& path, const Artifact& artifact, Progress& progress) {
  const auto text = os::read_file(path, limits::document_bytes);
  try {
    if (text)
      return cuda::Manifest::parse(*text, artifact.product, artifact.release, os::native(path));
  } catch (const Error& error) {
    progress.warn(std::string(error.what()) + "; writing it anew, with this run's archives alone");
  }
  return {artifact.product, artifact.release};
}

void enter_in_manifest(const Artifact& artifact, const Path& redist_folder, Progress& progress) {
  const auto path = redist_folder / cuda::manifest_name(artifact.release);
  auto manifest = read_own_manifest(path, artifact, progress);
  const auto info = artifact.as_listed();
  const auto is_its_place = [&](const cuda::ArchiveInfo& other) {
    return other.name == info.name && other.platform_key == info.platform_key &&
           (other.variant == info.variant || other.variant.empty() || info.variant.empty());
  };
  // A manifest that lists it already, such as NVIDIA's own, stays as it is.
  if (std::ranges::any_of(manifest.archives, [&](const auto& other) {
        return is_its_place(other) && other.sha256 == info.sha256 && other.path == info.path;
      }))
    return;
  std::erase_if(manifest.archives, is_its_place);
  manifest.archives.emplace_back(info).listed_in.clear();
  os::write_file(path, manifest.to_text());
}

void write_index(const Path& redist_folder) {
  std::string page = "<!doctype html>\n<title>Releases</title>\n<ul>\n";
  for (const auto& release : cuda::scan_index(join(os::list_folder(redist_folder), "\n"))) {
    page += fmt::format("<li><a href='{0}'>{0}</a></li>\n", cuda::manifest_name(release));
  }
  os::write_file(redist_folder / "index.html", page + "</ul>\n");
}

}  // namespace

void write_mirror(const Mirrors& mirrors, const std::vector<cuda::Tree>& trees,
                  const Path& folder) {
  std::map<std::string, const Artifact*> by_path;
  for (const auto& tree : trees) {
    for (const auto& artifact : tree.artifacts) by_path[artifact.path_on_mirror()] = &artifact;
  }
  std::vector<const Artifact*> archives;
  archives.reserve(by_path.size());
  for (const auto& [path, artifact] : by_path) archives.push_back(artifact);

  os::make_folders(folder);
  const auto lock =
      os::Lock::wait(folder / ".minictk-lock", os::Lock::Mode::exclusive,
                     "another minictk that is writing this mirror", mirrors.progress());
  os::Cancellation cancellation;
  for_each_parallel(
      archives.size(), 6,
      [&](std::size_t i) { copy_archive(mirrors, *archives[i], folder, cancellation); },
      [&] { cancellation.cancel(); });
  for (const auto& tree : trees) {
    for (const auto& artifact : tree.artifacts) {
      enter_in_manifest(artifact, folder / artifact.product / "redist", mirrors.progress());
      write_index(folder / artifact.product / "redist");
    }
  }
}

}  // namespace minictk::source
