#include "minictk/select/driver_policy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "minictk/base/json.hpp"
#include "minictk/cuda/architectures.hpp"

namespace minictk::select {

std::optional<DriverNote> DriverNote::parse(std::string_view bytes) {
  const auto json = Json::parse(bytes.substr(0, bytes.find('}') + 1), nullptr, false);
  const auto cuda =
      json.is_object() ? cuda::Version::parse(string_member(json, "CUDA version")) : std::nullopt;
  if (!cuda) return std::nullopt;
  DriverNote note{*cuda, {}};
  for (const auto& branch : json.value("driver", Json::array())) {
    if (branch.is_number_unsigned()) note.branches.push_back(branch.get<unsigned>());
  }
  return note;
}

std::vector<host::Gpu> visible_among(const std::vector<host::Gpu>& gpus,
                                     const os::Variables& variables) {
  constexpr auto name = "CUDA_VISIBLE_DEVICES";
  if (!variables.contains(name) || contains(variables.get(name), "GPU-") ||
      contains(variables.get(name), "MIG-"))
    return gpus;
  std::vector<host::Gpu> visible;
  for (const auto& word : split(variables.get(name), ", ")) {
    const auto number = parse_number(word);
    if (!number || *number >= gpus.size()) break;
    visible.push_back(gpus[*number]);
  }
  return visible;
}

std::string why_gpus_refuse(const std::vector<host::Gpu>& visible, const cuda::Version& needed) {
  if (visible.empty()) return "no GPU is visible";
  for (const auto& gpu : visible) {
    const auto name = lower_case(gpu.name);
    if (contains(name, "geforce") || contains(name, "titan"))
      return fmt::format("NVIDIA has none for a {}", gpu.name);
    if (!cuda::lines_for({gpu.architecture}).has(needed))
      return fmt::format("CUDA {} does not run on a {}", needed.label(), gpu.name);
  }
  return "";
}

std::string why_package_refuses(const DriverNote& note, const host::Driver& driver,
                                const cuda::Version& needed) {
  const auto branch = number_after(driver.version, "").value_or(0);
  if (note.cuda < needed)
    return fmt::format("the one on offer runs only CUDA {}", note.cuda.label());
  if (std::ranges::count(note.branches, branch) > 0) return "";
  return fmt::format("the one for CUDA {} works with the branches {}, and not with {}",
                     note.cuda.label(), fmt::join(note.branches, ", "), branch);
}

std::string why_probe_refuses(const std::optional<unsigned>& answer) {
  if (!answer) return "a trial of it crashed or did not end";
  if (*answer == 804) return "a visible GPU does not support one (error 804)";
  if (*answer == 803) return "it does not go with the kernel's module (error 803)";
  return *answer == 0 ? "" : fmt::format("it made no context on the GPU (error {})", *answer);
}

bool may_pass(const std::optional<unsigned>& answer) {
  constexpr unsigned out_of_memory = 2;
  constexpr unsigned busy = 46;
  return answer == out_of_memory || answer == busy;
}

}  // namespace minictk::select
