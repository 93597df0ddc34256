#include "minictk/cli/wishes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/limits.hpp"
#include "minictk/check/self_test.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/host/system.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::cli {
namespace {

constexpr auto project_name = "minictk.toml";
constexpr auto lock_name = "minictk.lock";

Path find_project_folder() {
  auto start = os::absolute(".");
  for (auto folder = start;; folder = folder.parent()) {
    if (os::exists(folder / project_name) || os::exists(folder / lock_name)) return folder;
    if (folder.parent() == folder || folder_of(folder.text()).ends_with('/')) return start;
  }
}

Strings listed(const Arguments& arguments, std::string_view name) {
  Strings all;
  for (const auto& value : arguments.values(name)) {
    const auto words = cuda::parse_list(value);
    all.insert(all.end(), words.begin(), words.end());
  }
  return all;
}

// Where a lock or a prefix alone names the toolkit, options add to it.
void inherit(cuda::Request& request, const cuda::Selection& earlier) {
  if (earlier.is_slim()) request.subset = Subset::slim;
  request.patch_glibc =
      request.patch_glibc && (earlier.patch_glibc || earlier.platform.is_windows());
  if (!request.target) request.target = earlier.target;
  if (!request.components.empty()) return;
  for (const auto& artifact : earlier.artifacts) {
    request.components.push_back(artifact.product == "cuda"
                                     ? artifact.name()
                                     : artifact.product + "@" + artifact.release.line().label());
  }
}

void check_target(cuda::Request& request) {
  if (request.target == request.platform) request.target.reset();
  if (!request.target) return;
  const auto is_arm =
      request.target->name == "linux-aarch64" || request.target->name == "linux-tegra";
  if (is_arm && request.platform.name == "linux-64") return;
  throw Error(ErrorKind::request,
              fmt::format("nvcc cannot cross-compile from {} to {}", request.platform.name,
                          request.target->name),
              "--target takes linux-aarch64 or linux-tegra, on linux-64");
}

}  // namespace

Wishes::Wishes(const Invocation& invocation)
    : invocation_(invocation), arguments_(invocation.arguments) {
  const auto named = invocation.path_option("lock-file");
  lock_path_ = named ? *named : find_project_folder() / lock_name;
  const auto project_path = lock_path_.parent() / project_name;
  if (const auto text = os::read_file(project_path, limits::mebibyte))
    project_ = ProjectFile::parse(*text, os::native(project_path));
  const auto text = os::read_file(lock_path_, limits::document_bytes);
  try {
    if (text) lock_ = install::LockFile::parse(*text, os::native(lock_path_));
  } catch (const Error&) {
    if (!arguments_.has("upgrade")) throw;
  }
  if (!lock_ && arguments_.has("locked"))
    throw Error(ErrorKind::request, "--locked was given, but there is no " + os::native(lock_path_),
                "write it with `minictk lock`");
}

bool Wishes::are_typed(const Arguments& arguments) {
  return std::ranges::any_of(selection_options_and({}),
                             [&](const Option& option) { return arguments.has(option.name); }) ||
         arguments.has("locked");
}

bool Wishes::name_a_toolkit() const {
  const auto is_given = [&](const Option& option) {
    return option.name != "platform" && option.name != "lock-file" && arguments_.has(option.name);
  };
  return !project_.cuda.empty() || !project_.components.empty() ||
         std::ranges::any_of(selection_options_and({}), is_given);
}

cuda::Platform Wishes::platform() const {
  return arguments_.has("platform") ? cuda::Platform::parse(arguments_.value("platform"))
                                    : host::this_platform();
}

std::vector<cuda::Platform> Wishes::platforms() const {
  std::vector<cuda::Platform> all;
  for (const auto& name : listed(arguments_, "platforms"))
    all.push_back(cuda::Platform::parse(name));
  if (all.empty() && !arguments_.has("platform")) all = project_.platforms;
  if (all.empty() && !arguments_.has("platform") && lock_) {
    for (const auto& selection : lock_->selections) all.push_back(selection.platform);
  }
  return all.empty() ? std::vector{platform()} : all;
}

cuda::WantedRelease Wishes::release(const cuda::Selection* fallback) const {
  const auto text = arguments_.has("cuda") ? arguments_.value("cuda") : project_.cuda;
  if (text.empty() && fallback != nullptr)
    return {arguments_.has("upgrade") ? fallback->cuda.line() : fallback->cuda};
  if (text.empty())
    throw Error(ErrorKind::request, "no CUDA release was named",
                "pass --cuda 12.9, set MINICTK_CUDA, or write cuda = \"12.9\" in minictk.toml");
  if (lower_case(trim(text)) != "driver") return cuda::WantedRelease::parse(text);
  const auto driver = host::find_driver(invocation_.variables);
  if (!driver)
    throw Error(ErrorKind::request, "--cuda driver was given, but no NVIDIA driver was found",
                "name a release, such as --cuda 12.9");
  return {{}, driver->cuda};
}

cuda::Request Wishes::request(const cuda::Platform& platform,
                              const cuda::Selection* fallback) const {
  cuda::Request request{release(fallback),
                        platform,
                        project_.target,
                        listed(arguments_, "components"),
                        listed(arguments_, "with"),
                        project_.no_deps || arguments_.has("no-deps"),
                        project_.skip_missing || arguments_.has("skip-missing"),
                        project_.slim || arguments_.has("slim") ? Subset::slim : Subset::all,
                        !project_.no_patch_glibc && !arguments_.has("no-patch-glibc")};
  if (request.components.empty()) {
    request.components = project_.components;
    request.with.insert(request.with.end(), project_.with.begin(), project_.with.end());
  }
  if (fallback != nullptr && !arguments_.has("cuda") && project_.cuda.empty())
    inherit(request, *fallback);
  if (arguments_.has("target")) request.target = cuda::Platform::parse(arguments_.value("target"));
  check_target(request);
  return request;
}

Error Wishes::located(const Error& error) const {
  for (const auto& [name, place] : project_.places) {
    if (contains(error.what(), in_quotes(name)))
      return {error.kind(), place + ": " + error.what(), error.hint()};
  }
  return error;
}

}  // namespace minictk::cli
