#include "minictk/host/cuda_finder.hpp"

#include <algorithm>

#include "minictk/base/error.hpp"
#include "minictk/cuda/files.hpp"
#include "minictk/cuda/provides.hpp"
#include "minictk/os/file.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::host {
namespace {

using cuda::Version;

std::string start_of(const Path& path) {
  const auto file = os::File::open_if_present(path);
  // The macros are defined well before that.
  std::string start(file ? 1U << 15U : 0, '\0');
  if (file) start.resize(file->read(0, start));
  return start;
}

std::optional<Version> release_of_headers(const Path& folder) {
  for (const auto& [header, macro] : {std::pair("cuda.h", "#define CUDA_VERSION"),
                                      std::pair("cuda_runtime_api.h", "#define CUDART_VERSION")}) {
    if (const auto number = number_after(start_of(folder / header), macro))
      return Version::of({*number / 1000, *number % 1000 / 10});
  }
  return std::nullopt;
}

// Such as a toolkit that is only for running.
std::optional<Version> release_without_runtime_headers(const Path& root) {
  const auto words = split(start_of(root / "version.txt"), " \r\n");
  if (words.size() > 2 && words[0] == "CUDA") {
    if (const auto version = Version::parse(words[2])) return version->line();
  }
  // NVIDIA's HPC SDK keeps the libraries apart, under their release.
  if (const auto version = Version::parse(root.name());
      version && root.parent().name() == "math_libs")
    return version;

  const auto cublas = start_of(root / "include/cublas_api.h");
  if (const auto major = number_after(cublas, "#define CUBLAS_VER_MAJOR"))
    return Version::of({*major});
  // A root with no bin/ may be a folder of libraries itself.
  for (const std::string folder : {"lib64", "lib", "."}) {
    if (folder == "." ? os::is_visible(root / "bin") : !os::is_visible(root / folder)) continue;
    for (const std::string major : {"11.0", "12", "13"}) {
      if (!os::is_visible(root / folder / ("libcudart.so." + major))) continue;
      const auto real =
          os::real_path(root / folder / ("libcudart.so." + major)).value_or(root).name();
      const auto version =
          Version::parse(replace_all(real, "libcudart.so.", "")).value_or(Version());
      return version.size() > 2 ? version.line()
                                : Version::of({number_after(major, "").value_or(0)});
    }
  }
  return std::nullopt;
}

bool is_shared(const Path& root, const Path& headers) {
  const auto& text = root.text();
  if (contains({"", "/", "/usr", "/usr/local"}, text) || root.name() == ".local" ||
      contains(text, "-packages/") || os::is_visible(root / "conda-meta") ||
      os::is_visible(root / "pyvenv.cfg"))
    return true;
  // That is how installers name a toolkit's own folder.
  if (cuda::usual_root_in(text) == text) return false;
  // Some of CUDA's own headers are in no table.
  const auto names = os::list_folder(headers);
  const auto known = std::ranges::count_if(names, [](const std::string& name) {
    return cuda::owner_of_header(name) || cuda::owner_of_header(name + "/");
  });
  return static_cast<std::size_t>(known) * 3 < names.size() * 2;
}

std::optional<cuda::InstalledCuda> cuda_at(const Path& root) {
  // A list of header folders may name one that is not called include.
  const auto headers = os::is_visible(root / "cuda.h") ? root : root / "include";
  auto release = os::is_visible(headers) ? release_of_headers(headers) : std::nullopt;
  if (!release) release = release_without_runtime_headers(root);
  if (!release) return std::nullopt;
  return cuda::InstalledCuda{
      root.text(), *release, is_shared(root, headers),
      os::is_visible(headers / "cudnn.h") || os::is_visible(headers / "nccl.h")};
}

}  // namespace

std::optional<cuda::InstalledCuda> CudaFinder::find(const std::string& path) {
  if (!is_absolute(path)) return std::nullopt;
  const auto root = cuda::root_around(os::is_windows ? replace_all(path, "\\", "/") : path);
  const auto [known, is_new] = by_root_.try_emplace(root);
  try {
    if (is_new && !root.empty()) known->second = cuda_at(Path(root));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): no build can read it either.
  }
  return known->second;
}

}  // namespace minictk::host
