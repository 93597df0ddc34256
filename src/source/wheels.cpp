#include "minictk/source/wheels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "minictk/archive/writer.hpp"
#include "minictk/cuda/components.hpp"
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

cuda::Reason reason_for(const Wheel& wheel, const cuda::Request& request) {
  using Kind = cuda::Reason::Kind;
  for (const auto* names : {&request.components, &request.with}) {
    for (const auto& name : *names) {
      const auto place = request.detected.find(name);
      const bool is_detected = place != request.detected.end() && !place->second.empty();
      if (cuda::component_stem(name) == wheel.stem)
        return is_detected ? cuda::Reason{Kind::detected, place->second}
                           : cuda::Reason{Kind::requested};
      if (contains(cuda::group_members(cuda::stem_of(name)), wheel.stem))
        return {Kind::part_of, name};
    }
  }
  return {Kind::installed};
}

bool is_ruled_out(const Wheel& wheel, const cuda::Request& request) {
  const auto version = cuda::Version::parse(wheel.version).value_or(cuda::Version());
  const auto is_another_release = [&](const std::string& name) {
    const auto product = cuda::WantedProduct::parse(name);
    return product && product->product->name() == wheel.stem &&
           !version.begins_with(product->version);
  };
  // A stamp keeps its folder as a relative path.
  const auto path = RelativePath::parse(wheel.folder.text().substr(1));
  return !path || !path->fits_windows() || cuda::stems_of(request.without).contains(wheel.stem) ||
         std::ranges::any_of(request.components, is_another_release) ||
         std::ranges::any_of(request.with, is_another_release) ||
         (request.no_deps && reason_for(wheel, request).kind == cuda::Reason::Kind::installed);
}

Artifact artifact_of(const Wheel& wheel, const cuda::Version& cuda) {
  auto artifact =
      Artifact::of_wheel(wheel.name, wheel.version, wheel.folder, digest_of(files_of(wheel)));
  artifact.release = cuda;
  return artifact;
}

Path site_around(const Artifact& wheel) { return wheel.wheel_folder().parent().parent(); }

// Null if it is gone.
const Wheel* find_again(const Artifact& artifact, const Wheels& wheels) {
  const auto found = std::ranges::find(wheels, cuda::stem_of(artifact.name), &Wheel::stem);
  return found == wheels.end() ? nullptr : &*found;
}

// With no wheel to look at, as before torch is installed, this goes by what every torch brings.
bool comes_with_torch(const std::string& stem, const Wheels& wheels) {
  if (contains(cuda::group_members("torch"), stem)) return true;
  return wheels.empty() && !contains({"npp", "nvfatbin", "nvjpeg"}, stem);
}

bool would_be_only_a_stub(const Artifact& artifact, const Wheels& wheels) {
  const auto stem = cuda::stem_of(artifact.name);
  return !artifact.is_installed() && cuda::is_known_to_have_stub(stem) &&
         !comes_with_torch(stem, wheels) && artifact.reason.kind != cuda::Reason::Kind::needed_by;
}

}  // namespace

Wheels wheels_for(const cuda::Request& request, const Path& site) {
  // On Windows torch carries the DLLs itself, with no headers.
  if (os::is_windows || request.platform.is_windows() || request.target) return {};
  auto wheels = find_wheels(site, request.cuda.start[0]);
  std::erase_if(wheels, [&](const Wheel& wheel) { return is_ruled_out(wheel, request); });
  return wheels;
}

cuda::Request without_wheels(cuda::Request request, const Wheels& wheels) {
  request.is_beside_torch = true;
  for (const auto& wheel : wheels) request.without.push_back(wheel.stem);
  // Their headers include the runtime's.
  if (!wheels.empty() && !request.no_deps && !cuda::stems_of(request.components).contains("nvcc"))
    request.with.emplace_back("cudart");
  return request;
}

cuda::Tree beside_torch(cuda::Tree tree) {
  tree.subset = Subset::link_only;
  tree.is_beside_torch = true;
  return tree;
}

cuda::Tree beside_torch(cuda::Tree tree, const Wheels& wheels, const cuda::Request& request) {
  tree = beside_torch(std::move(tree));
  for (const auto& wheel : wheels) {
    std::erase_if(tree.artifacts,
                  [&](const Artifact& other) { return cuda::stem_of(other.name) == wheel.stem; });
    tree.artifacts.emplace_back(artifact_of(wheel, tree.version)).reason =
        reason_for(wheel, request);
  }
  std::ranges::sort(tree.artifacts, {}, &Artifact::label);
  // A wheel's library finds the ones that it needs by itself.
  const auto* cusparse = tree.find("libcusparse");
  if (cusparse != nullptr && cusparse->is_installed()) {
    std::erase_if(tree.artifacts, [](const Artifact& artifact) {
      return artifact.name == "libnvjitlink" && !artifact.is_installed() &&
             artifact.reason.kind == cuda::Reason::Kind::needed_by;
    });
  }
  if (!tree.target && !row_of(request.subset).has_stubs) {
    for (auto& artifact : tree.artifacts)
      artifact.keeps_library = would_be_only_a_stub(artifact, wheels);
  }
  return tree;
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
