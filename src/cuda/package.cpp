#include "minictk/cuda/package.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/json.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/base/path.hpp"

namespace minictk::cuda {
namespace {

constexpr std::size_t most_packages = 100;

// It becomes an argument of micromamba's, so it may hold nothing that a spec gives a meaning.
bool is_package_file(const std::string& file) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789_.+-/";
  const auto steps = split(file, "/");
  return file.size() <= 200 && steps.size() == 2 && RelativePath::parse(file) &&
         lower_case(file).find_first_not_of(allowed) == std::string::npos &&
         !steps[0].starts_with('-') && !steps[1].starts_with('-') &&
         split(steps[1], "-").size() >= 3 &&
         (file.ends_with(".conda") || file.ends_with(".tar.bz2"));
}

}  // namespace

std::string Package::folder_name() const {
  const auto name = name_of(file);
  return std::string(name.substr(0, name.rfind(name.ends_with(".conda") ? ".conda" : ".tar.bz2")));
}

std::string Package::exact_spec() const {
  auto spec = folder_name();
  spec.replace(spec.rfind('-'), 1, "=");
  return spec.replace(spec.rfind('-'), 1, "==");
}

Json Package::to_json() const {
  Json json = {{"file", file}, {"sha256", sha256.hex()}, {"size", size}};
  if (subset != Subset::all) json["subset"] = row_of(subset).name;
  return json;
}

Package Package::from_json(const Json& json) {
  require_only(json, {"file", "sha256", "size", "subset"});
  const auto file = string_member(json, "file");
  if (!is_package_file(file))
    throw BadValue({"file"}, in_quotes(file) + " is not the name of a package's file");
  const auto sha256 = Sha256::parse(string_member(json, "sha256"));
  if (!sha256) throw BadValue({"sha256"}, file + " has no valid sha256");
  const auto size = parse_number(json.value("size", Json()).dump());
  if (!size || *size > limits::unpacked_bytes)
    throw BadValue({"size"}, file + " has no valid size");
  const auto* row = find_subset(string_member(json, "subset"));
  if (row == nullptr && json.contains("subset"))
    throw BadValue({"subset"}, file + " names an unknown subset");
  return {file, *sha256, *size, row != nullptr ? row->subset : Subset::all};
}

Packages packages_within(Subset subset, const Packages& packages) {
  // Some programs load libfoo.so, which is in conda's -dev package. So run-only takes that too.
  if (!row_of(subset).is_for_builds) subset = row_of(subset).parent;
  Packages taken;
  std::ranges::copy_if(packages, std::back_inserter(taken),
                       [&](const Package& package) { return includes(subset, package.subset); });
  return taken;
}

std::uint64_t size_of(const Packages& packages) {
  std::uint64_t size = 0;
  for (const auto& package : packages) size += package.size;
  return size;
}

Sha256 digest_of(const Packages& packages) {
  std::string lines;
  for (const auto& package : packages) {
    lines +=
        fmt::format("{} {} {}\n", package.file, package.sha256.hex(), row_of(package.subset).name);
  }
  return Sha256::of(lines);
}

Json packages_to_json(const Packages& packages) {
  auto json = Json::array();
  for (const auto& package : packages) json.push_back(package.to_json());
  return json;
}

Packages packages_from_json(const Json& json) {
  if (!json.is_array() || json.empty() || json.size() > most_packages)
    throw BadValue({"packages"}, fmt::format("'packages' must list 1 to {} files", most_packages));
  Packages packages;
  for (const auto& entry : json) {
    try {
      packages.push_back(Package::from_json(entry));
    } catch (const BadValue& error) {
      throw error.within({"packages", std::to_string(packages.size())});
    }
  }
  return packages;
}

}  // namespace minictk::cuda
