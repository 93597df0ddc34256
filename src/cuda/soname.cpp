#include "minictk/cuda/soname.hpp"

#include <fmt/format.h>

#include <array>

#include "minictk/base/text.hpp"
#include "minictk/cuda/files.hpp"
#include "minictk/cuda/provides.hpp"

namespace minictk::cuda {
namespace {

struct SonameSpan {
  std::string_view stem;
  unsigned number;
  Majors majors;
};

// The libraries whose number does not follow CUDA's. `cuda_major_of` knows those whose does.
constexpr auto soname_spans = std::to_array<SonameSpan>({
    {"cufft", 10, {10, 11}},
    {"cusolver", 10, {10, 11}},
    {"cusolver", 11, {11, 12}},
    {"cusolver", 12, {13}},
    {"cusparse", 11, {11, 11}},
    {"cusparse", 12, {12}},
    {"cudnn", 7, {10, 10}},
    {"cudnn", 8, {10, 12}},
    {"cudnn", 9, {11}},
    {"cutensor", 1, {10, 12}},
});

// Others publish libraries of these names too.
constexpr std::array shared_names = {"libcuda", "libnvidia-ml", "libOpenCL", "libcheckpoint"};

}  // namespace

std::string Majors::text() const {
  if (is_one()) return fmt::format("CUDA {}", oldest);
  if (newest == UINT_MAX) return fmt::format("CUDA {} or later", oldest);
  if (oldest == 0) return fmt::format("CUDA {} or earlier", newest);
  return fmt::format("CUDA {} to {}", oldest, newest);
}

std::optional<Soname> Soname::parse(std::string_view text) {
  const auto end = text.find(".so");
  if (!text.starts_with("lib") || end == std::string_view::npos) return std::nullopt;
  const auto version = text.substr(end + 3);
  const bool is_well_formed =
      version.empty() || (version.starts_with('.') && Version::parse(version.substr(1)));
  if (!is_well_formed || std::ranges::count(shared_names, text.substr(0, end)) > 0)
    return std::nullopt;
  const auto stem = owner_of_library(text.substr(3, end - 3));
  if (!stem || *stem == "nvml") return std::nullopt;
  return Soname{std::string(text), *stem};
}

Majors Soname::majors() const {
  const auto number = number_after(text, ".so.");
  if (!number) return {};
  for (const auto& span : soname_spans) {
    if (span.stem == stem && span.number == *number) return span.majors;
  }
  if (library() == "libcupti" && *number < 100) return Majors::only(*number);
  const auto major = cuda_major_of(text);
  return major ? Majors::only(*major) : Majors();
}

std::optional<Version> Soname::last_line() const {
  return library() == "libnvToolsExt" ? std::optional(Version::of({12, 8})) : std::nullopt;
}

std::optional<Version> Soname::line() const {
  if (!has_version() || (library() != "libnvrtc-builtins" && library() != "libcupti"))
    return std::nullopt;
  const auto version = Version::parse(text.substr(library().size() + 4));
  return version && version->size() == 2 ? version : std::nullopt;
}

}  // namespace minictk::cuda
