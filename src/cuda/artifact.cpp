#include "minictk/cuda/artifact.hpp"

#include <fmt/format.h>

#include <array>

#include "minictk/base/error.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/cuda/names.hpp"

namespace minictk::cuda {
namespace {

bool is_plain_name(const std::string& name) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789_.+-";
  const auto path = RelativePath::parse(name);
  return path && path->fits_windows() && name.size() <= 100 && name[0] != '.' &&
         lower_case(name).find_first_not_of(allowed) == std::string::npos;
}

}  // namespace

std::string Reason::text() const {
  constexpr std::array words = {"pinned",     "requested", "default",        "part of ",
                                "needed by ", "",          "came with torch"};
  return words.at(static_cast<std::size_t>(kind)) + cause;
}

void ArchiveInfo::set_packages(Packages all) {
  packages = std::move(all);
  path = packages.front().file;
  sha256 = digest_of(packages).hex();
  size = std::to_string(size_of(packages));
}

Artifact Artifact::check(const ArchiveInfo& info, const std::string& product,
                         const Version& release) {
  const auto refuse = [&](const char* key, const std::string& fault) {
    return BadValue({key},
                    fmt::format("the entry for {} in {} {} {}", in_quotes(info.name),
                                in_quotes(product), release.label(), fault),
                    "try again with --refresh, or with another mirror");
  };
  if (!is_plain_name(info.name) || !is_plain_name(product))
    throw refuse("name", "has an unsafe name");
  const auto path = RelativePath::parse(info.path);
  if (!path || !path->fits_windows())
    throw refuse("path", "has the unsafe relative_path " + in_quotes(info.path));
  const auto sha256 = Sha256::parse(info.sha256);
  if (!sha256) throw refuse("sha256", "has no valid sha256");
  const auto size = parse_number(info.size);
  if (!size) throw refuse("size", "has no valid size");
  if (*size > limits::unpacked_bytes)
    throw refuse("size", "has a size past the limit of " + human_size(limits::unpacked_bytes));
  if (has_control_character(info.version)) throw refuse("version", "has an unsafe version");

  Artifact artifact{.name = info.name,
                    .version = info.version,
                    .product = product,
                    .release = release,
                    .platform_key = info.platform_key,
                    .variant = info.variant,
                    .sha256 = *sha256,
                    .size = *size,
                    .origin = Archive{path->text(), info.listed_in},
                    .role = role_of(info.name, product != "cuda")};
  if (!info.packages.empty()) artifact.origin = CondaPackages{info.packages};
  return artifact;
}

Artifact Artifact::of_wheel(std::string name, std::string version, Path folder, Sha256 digest) {
  const auto role = role_of(name, true);
  return {.name = std::move(name),
          .version = std::move(version),
          .sha256 = std::move(digest),
          .origin = InstalledWheel{std::move(folder)},
          .role = role};
}

ArchiveInfo Artifact::as_listed() const {
  ArchiveInfo info{name, version, platform_key, variant, "", sha256.hex(), std::to_string(size)};
  if (const auto* file = std::get_if<Archive>(&origin)) {
    info.path = file->path;
    info.listed_in = file->listed_in;
  } else {
    info.set_packages(std::get<CondaPackages>(origin).packages);
  }
  return info;
}

Packages Artifact::packages(Subset subset) const {
  const auto* conda = std::get_if<CondaPackages>(&origin);
  return conda != nullptr ? packages_within(subset, conda->packages) : Packages();
}

std::string Artifact::stem() const { return is_product() ? product : stem_of(name); }

}  // namespace minictk::cuda
