#include "minictk/cuda/provides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "minictk/base/path.hpp"
#include "minictk/cuda/files.hpp"
#include "minictk/cuda/outsiders.hpp"
#include "minictk/cuda/version.hpp"

namespace minictk::cuda {
namespace {

std::string plain_form(std::string_view file) {
  auto text = replace_all(lower_case(trim(file)), "\\", "/");
  std::erase_if(text, [](char c) { return c == '<' || c == '>' || c == '"'; });
  return text;
}

// "cublas", for each way to name that library.
std::string library_in(std::string name) {
  if (name.starts_with("cuda::")) return name.substr(6);
  if (name.starts_with("-l") && !name.starts_with("-l:")) return name.substr(2);
  if (const auto end = name.rfind("_librar"); name.starts_with("cuda_") && end != std::string::npos)
    return end > 5 ? name.substr(5, end - 5) : "cudart";
  // This one has no "64" before its version.
  if (name.starts_with("nvjitlink_1") && name.ends_with(".dll")) return "nvjitlink";
  if (name.ends_with(".dll") || name.ends_with(".lib"))
    return name.substr(0, std::min(name.find("64_"), name.find('.')));
  if (name.starts_with("-l:")) name.erase(0, 3);
  // pkg-config's name, as cublas-12.9.
  if (const auto dash = name.rfind('-');
      dash != std::string::npos && Version::parse(name.substr(dash + 1)))
    name.resize(dash);
  return name.starts_with("lib") ? name.substr(3, name.find('.') - 3) : name;
}

std::optional<unsigned> number_in_soname(const std::string& text) {
  const auto name = name_of(text);
  if (!text.ends_with(".dll")) return number_after(name, ".so.");
  return number_after(name, contains(name, "64_") ? "64_" : "_");
}

}  // namespace

bool belongs_to_the_driver(std::string_view file) {
  const auto text = plain_form(file);
  const auto name = name_of(text);
  return name.starts_with("libcuda.so.") || name.starts_with("libnvidia-ml.so.") ||
         name == "nvcuda.dll";
}

std::optional<std::string> provider_of(std::string_view file) {
  const auto text = plain_form(file);
  if (belongs_to_the_driver(file)) return std::nullopt;
  if (const auto at = text.rfind("include/"); at != std::string::npos)
    return owner_of_header(text.substr(at + 8));
  const std::string name(name_of(text));
  if (auto owner = owner_of_header(text)) return owner;
  if (auto owner = owner_of_tool(replace_all(name, "cuda::", ""))) return owner;
  return owner_of_library(library_in(name));
}

Error no_provider(std::string_view file) {
  const auto text = plain_form(file);
  if (belongs_to_the_driver(file)) {
    return {ErrorKind::request, in_quotes(file) + " belongs to the GPU driver, not to the toolkit",
            "install NVIDIA's driver; to link or start a program without one, use --stubs"};
  }
  if (const auto* outsider = find_outsider(text)) {
    return {ErrorKind::request,
            fmt::format("{} belongs to {}, which is not in NVIDIA's archives that minictk reads",
                        in_quotes(file), outsider->name),
            std::string(outsider->where_to_get)};
  }
  return {ErrorKind::request, "no component is known to have " + in_quotes(file),
          "name a header as it is included, a library as -lNAME after --, or a tool"};
}

std::string library_file_of(std::string_view name) {
  auto file = replace_all(name_of(plain_form(name)), "-l:", "");
  const auto library = library_in(file);
  if (!owner_of_library(library) || file.ends_with(".h")) return "";
  if (contains(file, ".")) return file;
  return "lib" + library + (contains(library, "_static") ? ".a" : ".so");
}

std::optional<std::string> provider_with_release(std::string_view file) {
  const auto stem = provider_of(file);
  // The others' sonames have stayed the same for years, or do not follow their releases.
  const bool follows_soname = stem && contains({"cudnn", "cutensor", "nvcomp", "nvshmem"}, *stem);
  const auto major = follows_soname ? number_in_soname(plain_form(file)) : std::nullopt;
  return major ? fmt::format("{}@{}", *stem, *major) : stem;
}

std::optional<unsigned> cuda_major_of(std::string_view file) {
  const auto stem = provider_of(file).value_or("");
  auto number = number_in_soname(plain_form(file));
  if (!number) return std::nullopt;
  // As in cudart64_110.dll.
  if (*number >= 100) *number /= 10;
  if (stem == "cufft") return *number + 1;
  const bool follows_cuda =
      contains({"cudart", "cublas", "nvrtc", "nvjitlink", "nvfatbin", "npp", "nvjpeg"}, stem);
  return follows_cuda ? number : std::nullopt;
}

std::string usual_root_in(std::string_view path) {
  for (const std::string_view start : {"/usr/local/cuda", "/opt/cuda"}) {
    if (!path.starts_with(start)) continue;
    const auto root = path.substr(0, path.find_first_not_of("-.0123456789", start.size()));
    const auto rest = path.substr(root.size());
    if (rest.empty() || rest.starts_with('/')) return std::string(root);
  }
  return "";
}

}  // namespace minictk::cuda
