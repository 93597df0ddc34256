#include "minictk/source/wheels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "minictk/archive/writer.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::source {
namespace {

using cuda::Artifact;
// Each file's bytes, by its path.
using Files = std::map<std::string, std::string>;

Files files_of(const Wheel& wheel) {
  Files files;
  for (const auto& path : wheel.headers)
    files[path] = os::read_file(wheel.folder / path).value_or("");
  for (const auto& path : wheel.libraries) {
    const auto name = name_of(path);
    files[fmt::format("lib/stubs/{}.so", name.substr(0, name.find(".so")))] =
        fmt::format("/* GNU ld script */\nINPUT(\"{}\")\n", (wheel.folder / path).text());
  }
  return files;
}

Sha256 digest_of(const Files& files) {
  Sha256Hasher hasher;
  for (const auto& [path, bytes] : files) {
    hasher.update(fmt::format("{}\t{}\n", path, bytes.size()));
    hasher.update(bytes);
  }
  return hasher.finish();
}

Path site_around(const Artifact& wheel) { return wheel.wheel_folder().parent().parent(); }

// Null if it is gone.
const Wheel* find_again(const Artifact& artifact, const Wheels& wheels) {
  const auto found = std::ranges::find(wheels, cuda::stem_of(artifact.name), &Wheel::stem);
  return found == wheels.end() ? nullptr : &*found;
}

}  // namespace

std::vector<Artifact> wheel_artifacts(const Path& site, const cuda::Version& cuda) {
  std::vector<Artifact> artifacts;
  for (const auto& wheel : find_wheels(site, cuda[0])) {
    // A stamp keeps its folder as a relative path.
    const auto path = RelativePath::parse(wheel.folder.text().substr(1));
    if (!path || !path->fits_windows() || has_control_character(wheel.version)) continue;
    artifacts.push_back(
        Artifact::of_wheel(wheel.name, wheel.version, wheel.folder, digest_of(files_of(wheel))));
    artifacts.back().release = cuda;
  }
  return artifacts;
}

std::optional<Path> site_of(const cuda::Tree& tree) {
  const auto wheel = std::ranges::find_if(tree.artifacts, &Artifact::is_installed);
  return wheel == tree.artifacts.end() ? std::nullopt : std::optional(site_around(*wheel));
}

Strings changed_wheels(const cuda::Tree& tree) {
  const auto site = site_of(tree);
  if (!site) return {};
  const auto wheels = find_wheels(*site, tree.version[0]);
  Strings changed;
  for (const auto& artifact : tree.artifacts) {
    const auto* wheel = find_again(artifact, wheels);
    if (artifact.is_installed() && (wheel == nullptr || wheel->version != artifact.version))
      changed.push_back(artifact.name);
  }
  return changed;
}

store::Entry take_from_wheel(const store::Cache& cache, const Artifact& artifact) {
  const auto& folder = artifact.wheel_folder();
  const auto wheels = find_wheels(site_around(artifact), artifact.release[0]);
  const auto* wheel = find_again(artifact, wheels);
  const auto files = wheel != nullptr ? files_of(*wheel) : Files();
  if (digest_of(files) != artifact.sha256) {
    throw Error(ErrorKind::unavailable,
                fmt::format("{} came from a wheel in {}, which has changed or gone", artifact.name,
                            folder.text()),
                "fetch it again with --cuda torch");
  }
  cache.prepare();
  const store::Staging staging(cache, "wheel");
  archive::Writer writer(staging.files(), archive::Rules::for_archive(artifact.sha256, 0, false));
  for (const auto& [path, bytes] : files) {
    auto output = writer.open(*writer.admit({.name = "top/" + path, .size = bytes.size()}));
    output.write(bytes);
    output.finish();
    const auto name = name_of(path);
    if (path.starts_with("lib/")) {
      writer.admit({.name = fmt::format("top/lib/{}", name),
                    .type = archive::Header::Type::symlink,
                    .link = fmt::format("stubs/{}", name)});
    }
  }
  return staging.publish({artifact.sha256}, writer.finish());
}

}  // namespace minictk::source
