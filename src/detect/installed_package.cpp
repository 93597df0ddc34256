#include "minictk/detect/installed_package.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/limits.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/products.hpp"
#include "minictk/detect/known_packages.hpp"
#include "minictk/detect/markers.hpp"
#include "minictk/detect/source_tree.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/os/process.hpp"

namespace minictk::detect {

namespace {

// Of bounds such as "<13,>=12.8".
std::optional<cuda::Version> least_in(const std::string& bounds) {
  for (const auto& bound : split(bounds, ",")) {
    if (bound.starts_with('>') || bound.starts_with("==") || bound.starts_with("~="))
      return cuda::Version::parse(join(split(bound, "<>=~.*"), "."));
  }
  return std::nullopt;
}

std::optional<unsigned> last_major_in(const std::string& bounds) {
  for (const auto& bound : split(bounds, ",")) {
    const auto version = cuda::Version::parse(join(split(bound, "<>=~.*"), "."));
    if (!version || bound.starts_with('>')) continue;
    const bool ends_before = bound.starts_with('<') && !contains(bound, "=") && (*version)[1] == 0;
    return (*version)[0] - (ends_before ? 1 : 0);
  }
  return std::nullopt;
}

// Its version is the release's, and says only the major of the libraries.
Strings requirements_of_toolkit(const std::string& extras,
                                const std::optional<cuda::Version>& least) {
  const auto major = least ? fmt::format("-cu{}", (*least)[0]) : "";
  const auto* all = "cublas,cufft,curand,cusolver,cusparse,npp,nvcc,nvjitlink,nvjpeg,nvrtc";
  Strings requirements;
  for (const auto& extra : split(extras == "all" ? all : extras, ","))
    requirements.push_back(fmt::format("nvidia-{}{}", extra, major));
  if (least && (*least)[1] > 0)
    requirements.push_back(fmt::format("nvidia-cuda-runtime{}>={}", major, least->line().label()));
  return requirements;
}

}  // namespace

std::string package_name_in(std::string_view requirement) {
  const auto text = lower_case(trim(requirement));
  return join(split(text.substr(0, text.find_first_of(" \t<>=!~;[(@")), "-_."), "-");
}

Strings nvidia_requirements_in(std::string_view metadata) {
  constexpr std::string_view field = "Requires-Dist:";
  Strings requirements;
  // The description follows an empty line.
  for (const auto& line :
       split(metadata.substr(0, std::min(metadata.find("\n\n"), metadata.find("\r\n\r\n"))),
             "\r\n")) {
    const auto marker = line.substr(std::min(line.find(';'), line.size() - 1) + 1);
    if (!line.starts_with(field) || evaluate_marker(marker, {false, os::architecture()}) == false)
      continue;
    const auto text =
        join(split(line.substr(field.size(), line.find(';') - field.size()), " ()"), "");
    const auto name = package_name_in(text);
    const auto bounds = text.substr(std::min(text.find_first_of("<>=!~"), text.size()));
    if (name.starts_with("nvidia-") && need_of(name)) requirements.push_back(name + bounds);
    const auto open = text.find('[');
    if (name != "cuda-toolkit" || open == std::string::npos) continue;
    std::ranges::move(
        requirements_of_toolkit(text.substr(open + 1, text.find(']') - open - 1), least_in(bounds)),
        std::back_inserter(requirements));
  }
  return requirements;
}

std::optional<WheelNeed> need_of(const std::string& requirement) {
  const auto name = package_name_in(requirement);
  WheelNeed need{cuda::stem_of(name), number_after(split(name, "-").back(), "cu")};
  const bool is_product =
      std::ranges::count(cuda::known_products(), need.stem, &cuda::Product::name) > 0;
  if (!is_product && cuda::find_component(need.stem) == nullptr) return std::nullopt;
  // From CUDA 13 on, the toolkit's own wheels have no major in their names.
  if (!need.cuda_major && !is_product) need.cuda_major = 13;
  need.least = least_in(requirement.substr(name.size()));
  need.last_major = last_major_in(requirement.substr(name.size()));
  return need;
}

std::optional<InstalledPackage> read_installed_package(const Path& records) {
  InstalledPackage package{package_name_in(records.name().substr(0, records.name().find('-')))};
  if (package.name.starts_with("nvidia-")) return std::nullopt;
  package.requirements = nvidia_requirements_in(read_source(records / "METADATA"));
  const auto is_its_row = [&](const KnownPackage& known) {
    return known.distribution == package.name;
  };
  if (package.requirements.empty() && std::ranges::none_of(known_packages(), is_its_row))
    return std::nullopt;
  const auto listed =
      os::info_behind(records / "RECORD").value_or(os::FileInfo()).type == os::FileInfo::Type::file
          ? os::read_file(records / "RECORD", limits::document_bytes)
          : std::nullopt;
  for (const auto& line : split(listed.value_or(""), "\r\n")) {
    const auto path = line.substr(0, line.find(','));
    if (contains(name_of(path), ".so"))
      package.libraries.push_back((records.parent() / path).text());
  }
  return package;
}

}  // namespace minictk::detect
