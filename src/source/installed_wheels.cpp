#include "minictk/source/installed_wheels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "minictk/base/limits.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/products.hpp"
#include "minictk/cuda/provides.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::source {
namespace {

struct Row {
  std::string_view stem;
  std::string_view name;
  // Under nvidia/. From CUDA 13 on, the toolkit's own share one folder instead.
  std::string_view folder;
};

// NVSHMEM is missing, since a build needs its static device library too.
constexpr auto rows = std::to_array<Row>({
    {"cublas", "libcublas", "cublas"},
    {"cufft", "libcufft", "cufft"},
    {"cufile", "libcufile", "cufile"},
    {"cupti", "cuda_cupti", "cuda_cupti"},
    {"curand", "libcurand", "curand"},
    {"cusolver", "libcusolver", "cusolver"},
    {"cusparse", "libcusparse", "cusparse"},
    {"npp", "libnpp", "npp"},
    {"nvfatbin", "libnvfatbin", "nvfatbin"},
    {"nvjitlink", "libnvjitlink", "nvjitlink"},
    {"nvjpeg", "libnvjpeg", "nvjpeg"},
    {"nvrtc", "cuda_nvrtc", "cuda_nvrtc"},
    {"nvtx", "cuda_nvtx", "nvtx"},
    {"cudnn", "cudnn", "cudnn"},
    {"cusparselt", "libcusparse_lt", "cusparselt"},
    {"nccl", "nccl", "nccl"},
});

std::string folder_for(const Row& row, unsigned cuda_major) {
  const bool is_shared = cuda_major >= 13 && !cuda::WantedProduct::parse(std::string(row.stem));
  return is_shared ? fmt::format("nvidia/cu{}", cuda_major) : fmt::format("nvidia/{}", row.folder);
}

// pip's folder of records, such as nvidia_cublas_cu12-12.8.4.1.dist-info.
struct Installation {
  std::string folder;
  std::string version;
  // A name without it is for CUDA 13 or later.
  std::optional<unsigned> cuda_major;

  bool is_for(unsigned major) const { return cuda_major ? *cuda_major == major : major >= 13; }
};
using Installations = std::vector<Installation>;

std::map<std::string, Installations> installations_by_stem(const Path& site) {
  std::map<std::string, Installations> found;
  for (const auto& name : os::list_folder(site)) {
    if (!name.starts_with("nvidia_") || !name.ends_with(".dist-info")) continue;
    const auto parts = split(replace_all(name, ".dist-info", ""), "-");
    found[cuda::stem_of(parts.front())].push_back(
        {name, parts.back(), number_after(split(parts.front(), "_").back(), "cu")});
  }
  return found;
}

bool is_library_of(std::string_view stem, const std::string& name) {
  return contains(name, ".so") && !contains(name, ".alt.") && !contains(name, "-builtins") &&
         cuda::provider_of(name) == stem;
}

// False if a file is gone or, with `is_contested`, has been overwritten by another major's wheel.
bool add_recorded_files(Wheel& wheel, const std::string& record, const std::string& folder,
                        bool is_contested) {
  for (const auto& line : split(record, "\r\n")) {
    const auto fields = split(line, ",");
    if (fields.empty() || !fields.front().starts_with(folder + "/") ||
        !RelativePath::parse(fields.front()))
      continue;
    const auto path = fields.front().substr(folder.size() + 1);
    const bool is_header = path.starts_with("include/") && !contains(path, ".py");
    if (!is_header && (folder_of(path) != "lib" || !is_library_of(wheel.stem, path.substr(4))))
      continue;
    const auto real = os::real_path(wheel.folder / path);
    if (!real) return false;
    const auto size = parse_number(fields.back());
    if (is_contested && size && os::info(*real).value_or(os::FileInfo()).size != *size)
      return false;
    (is_header ? wheel.headers : wheel.libraries).push_back(path);
  }
  return true;
}

// Some installers keep no list of the files.
void add_files_by_name(Wheel& wheel, unsigned cuda_major) {
  for (const auto& name : os::list_folder(wheel.folder / "lib")) {
    if (is_library_of(wheel.stem, name) &&
        cuda::cuda_major_of(name).value_or(cuda_major) == cuda_major)
      wheel.libraries.push_back("lib/" + name);
  }
  // From CUDA 13 on, the folder of headers is shared and large.
  if (wheel.libraries.empty() || !os::is_folder(wheel.folder / "include")) return;
  os::walk(wheel.folder / "include", [&](const Path& file, const os::FileInfo&) {
    const auto path = file.text().substr(wheel.folder.text().size() + 1);
    const bool is_its =
        lower_case(file.name()).starts_with(wheel.stem) || cuda::provider_of(path) == wheel.stem;
    if (is_its && contains(file.name(), ".h")) wheel.headers.push_back(path);
  });
}

std::optional<Wheel> wheel_of(const Row& row, const Installations& installed, const Path& site,
                              unsigned cuda_major) {
  const auto own = std::ranges::find_if(
      installed, [&](const Installation& one) { return one.is_for(cuda_major); });
  if (own == installed.end() && !installed.empty()) return std::nullopt;
  const auto folder = folder_for(row, cuda_major);
  Wheel wheel{std::string(row.stem), std::string(row.name),
              own == installed.end() ? "unknown" : own->version, site / folder};
  const auto record =
      own == installed.end()
          ? ""
          : os::read_file(site / own->folder / "RECORD", limits::source_bytes).value_or("");
  if (!add_recorded_files(wheel, record, folder, installed.size() > 1)) return std::nullopt;
  if (wheel.headers.empty() && wheel.libraries.empty()) add_files_by_name(wheel, cuda_major);
  if (wheel.headers.empty() || wheel.libraries.empty()) return std::nullopt;
  std::ranges::sort(wheel.headers);
  std::ranges::sort(wheel.libraries);
  return wheel;
}

}  // namespace

Wheels find_wheels(const Path& site, unsigned cuda_major) {
  auto installed = installations_by_stem(site);
  Wheels wheels;
  for (const auto& row : rows) {
    if (auto wheel = wheel_of(row, installed[std::string(row.stem)], site, cuda_major))
      wheels.push_back(std::move(*wheel));
  }
  return wheels;
}

std::vector<Path> wheel_library_folders(const Path& site, unsigned cuda_major) {
  std::vector<Path> folders;
  const auto add = [&](const Row& row) {
    const auto folder = site / folder_for(row, cuda_major) / "lib";
    if (os::is_folder(folder) && std::ranges::count(folders, folder) == 0)
      folders.push_back(folder);
  };
  add({"cudart", "cuda_cudart", "cuda_runtime"});
  std::ranges::for_each(rows, add);
  return folders;
}

}  // namespace minictk::source
