#include "minictk/source/wheels.hpp"

#include <fmt/format.h>

#include <map>

#include "minictk/archive/writer.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/provides.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::source {
namespace {

using cuda::Artifact;
// Each file's bytes, by its path.
using Files = std::map<std::string, std::string>;

// From CUDA 13 on all the wheels share a folder.
Path folder_for(const std::string& stem, const cuda::Version& cuda, const Path& site) {
  if (cuda[0] >= 13) return site / fmt::format("nvidia/cu{}", cuda[0]);
  return site / "nvidia" / (stem == "nvrtc" ? "cuda_nvrtc" : stem);
}

// Empty if the wheel is not there.
Files files_of(const std::string& stem, const Path& folder) {
  Files files;
  for (const auto& name : os::list_folder(folder / "include")) {
    const bool is_its = lower_case(name).starts_with(stem) || cuda::provider_of(name) == stem;
    if (is_its && name.ends_with(".h"))
      files["include/" + name] = os::read_file(folder / "include" / name).value_or("");
  }
  if (files.empty()) return files;
  for (const auto& name : os::list_folder(folder / "lib")) {
    const auto end = name.find(".so.");
    if (end == std::string::npos || contains(name, ".alt.") || contains(name, "-builtins") ||
        cuda::provider_of(name) != stem)
      continue;
    files[fmt::format("lib/stubs/{}.so", name.substr(0, end))] =
        fmt::format("/* GNU ld script */\nINPUT(\"{}\")\n", (folder / "lib" / name).text());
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

// From the name of its record, such as nvidia_cublas_cu12-12.8.4.1.dist-info.
std::string version_of(const std::string& stem, const Path& site) {
  for (const auto& name : os::list_folder(site)) {
    if (!name.starts_with("nvidia_") || !name.ends_with(".dist-info")) continue;
    const auto parts = split(replace_all(name, ".dist-info", ""), "-");
    if (cuda::stem_of(parts.front()) == stem) return parts.back();
  }
  return "unknown";
}

std::optional<Artifact> wheel_for(const Artifact& archive, const Path& site) {
  const auto stem = cuda::stem_of(archive.name());
  const auto folder = folder_for(stem, archive.release, site);
  const auto path = RelativePath::parse(folder.text().substr(1));
  if (!cuda::is_known_to_have_stub(stem) || !path || !path->fits_windows()) return std::nullopt;
  const auto files = files_of(stem, folder);
  // NVML's wheel has no library, so its stub is still needed.
  if (files.empty() || stem == "nvml") return std::nullopt;
  auto wheel = Artifact::check({.name = archive.name(),
                                .version = version_of(stem, site),
                                .platform_key = "wheel",
                                .variant = "",
                                .path = path->text(),
                                .sha256 = digest_of(files).hex(),
                                .size = "0"},
                               cuda::wheel_product, archive.release);
  wheel.reason = archive.reason;
  return wheel;
}

}  // namespace

cuda::Selection beside_torch(cuda::Selection selection, const std::optional<Path>& site) {
  selection.subset = Subset::link_only;
  selection.is_beside_torch = true;
  // On Windows torch carries the DLLs itself, with no headers.
  if (!site || os::is_windows || selection.platform.is_windows() || selection.target)
    return selection;
  for (auto& artifact : selection.artifacts) {
    if (auto wheel = wheel_for(artifact, *site)) artifact = std::move(*wheel);
  }
  // A wheel's library finds the ones that it needs by itself.
  const auto* cusparse = selection.find("libcusparse");
  if (cusparse != nullptr && cusparse->is_installed()) {
    std::erase_if(selection.artifacts, [](const Artifact& artifact) {
      return artifact.name() == "libnvjitlink" && !artifact.is_installed() &&
             artifact.reason.kind == cuda::Reason::Kind::needed_by;
    });
  }
  return selection;
}

store::Entry take_from_wheel(const store::Cache& cache, const Artifact& artifact) {
  const Path folder(artifact.location);
  const auto files = files_of(cuda::stem_of(artifact.name()), folder);
  if (digest_of(files) != artifact.sha256) {
    throw Error(ErrorKind::unavailable,
                fmt::format("{} came from a wheel in {}, which has changed or gone",
                            artifact.name(), folder.text()),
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
