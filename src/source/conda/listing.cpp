#include "minictk/source/conda/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>

#include "minictk/base/json.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/products.hpp"
#include "minictk/source/conda/table.hpp"

namespace minictk::source::conda {
namespace {

using cuda::Version;
using Records = std::vector<Record>;
using Condition = std::function<bool(const Record&)>;

constexpr unsigned first_major = cuda::source_rows.back().first_major;

constexpr std::array metapackages = {
    "cuda-toolkit",          "cuda-compiler",           "cuda-libraries",   "cuda-libraries-dev",
    "cuda-libraries-static", "cuda-command-line-tools", "cuda-visual-tools"};

bool is_metapackage(const Record& record) {
  return std::ranges::count(metapackages, record.name) > 0;
}

// Of "12.9.86.*" or ">=12.9,<12.10.0a0".
std::optional<Version> first_version_in(std::string_view bounds) {
  const auto words = split(bounds, "<>=,|*");
  return words.empty() ? std::nullopt : Version::parse(join(split(words.front(), "."), "."));
}

// The words of its dependency on `name`: that name, the versions, and perhaps a build.
Strings dependency_on(const std::string& name, const Record& record) {
  for (const auto& dependency : record.depends) {
    if (dependency.starts_with(name + " ")) return split(dependency, " ");
  }
  return {};
}

// The oldest CUDA that it is for; nothing if it does not say.
std::optional<Version> cuda_of(const Record& record) {
  const auto words = dependency_on("cuda-version", record);
  return words.size() > 1 ? first_version_in(words[1]) : std::nullopt;
}

// Jetson's builds lie among those for Arm servers.
bool is_for_jetson(const Record& record) {
  return contains(dependency_on("arm-variant", record), "tegra");
}

// micromamba refuses two packages of which one asks for another build of the other.
bool agree(const Record& a, const Record& b) {
  const auto accepts = [](const Record& owner, const Record& other) {
    const auto words = dependency_on(other.name, owner);
    return words.size() < 3 || contains(words[2], "*") || words[2] == other.build;
  };
  return accepts(a, b) && accepts(b, a);
}

struct Build {
  Version version;
  cuda::Packages packages;
};

// Nothing unless the rest of the row is there in the version of `first`.
std::optional<Build> complete(const PackageRow& row, const Record& first, const Records& records,
                              const Condition& fits) {
  Build build{first.version, {}};
  std::vector<const Record*> taken{&first};
  for (const auto& part : row.parts) {
    const auto found = std::ranges::find_if(records, [&](const Record& record) {
      if (record.name != part.name || record.version != first.version) return false;
      if (record.name == first.name) return &record == &first;
      return fits(record) &&
             std::ranges::all_of(taken, [&](const Record* other) { return agree(record, *other); });
    });
    const auto needs_it = [&](const Record* other) {
      return !dependency_on(part.name, *other).empty();
    };
    if (found == records.end() && part.is_optional && std::ranges::none_of(taken, needs_it))
      continue;
    if (found == records.end()) return std::nullopt;
    taken.push_back(&*found);
    build.packages.emplace_back(found->package).subset = part.subset;
  }
  return build;
}

std::optional<Build> newest_build(const PackageRow& row, const Records& records,
                                  const Condition& fits) {
  for (const auto& first : records) {
    if (first.name != row.parts.front().name || !fits(first)) continue;
    if (auto build = complete(row, first, records, fits)) return build;
  }
  return std::nullopt;
}

bool depends_on(const PackageRow& row, const Build& build, const Records& records) {
  return std::ranges::any_of(records, [&](const Record& record) {
    return std::ranges::count(build.packages, record.package.file, &cuda::Package::file) > 0 &&
           !dependency_on(row.parts.front().name, record).empty();
  });
}

// By the component's stem. Nothing if no metapackage has that version.
std::optional<std::map<std::string, Version>> versions_in(const Version& release,
                                                          const Records& records) {
  std::optional<std::map<std::string, Version>> versions;
  for (const auto& record : records) {
    if (!is_metapackage(record) || record.version != release) continue;
    if (!versions) versions.emplace();
    for (const auto& dependency : record.depends) {
      const auto words = split(dependency, " ");
      const auto version = words.size() > 1 ? first_version_in(words[1]) : std::nullopt;
      if (version) versions->emplace(cuda::stem_of(words[0]), *version);
    }
  }
  return versions;
}

std::string key_of_product(const std::string& product) {
  const auto wanted = cuda::WantedProduct::parse(product);
  return wanted ? std::string(wanted->product->key) : "";
}

bool is_product(const PackageRow& row) {
  return std::ranges::count(cuda::known_products(), row.component, &cuda::Product::key) > 0;
}

// NVIDIA labels a release with three numbers: 9.10.2 holds 9.10.2.21.
Version label_of(const Version& version) {
  return Version::of({version[0], version[1], version[2]});
}

cuda::ArchiveInfo info_of(const std::string& component, const cuda::Platform& platform,
                          Build build) {
  cuda::ArchiveInfo info{component, build.version.label(), std::string(platform.key), "", "", "",
                         ""};
  info.set_packages(std::move(build.packages));
  return info;
}

}  // namespace

std::string subdir_of(const cuda::Platform& platform) {
  if (cuda::source_row(cuda::SourceName::conda).serves(platform)) return std::string(platform.name);
  throw Error(ErrorKind::request,
              fmt::format("--source conda has no toolkit for {}", platform.name),
              "it serves linux-64 and linux-aarch64; use --source nvidia");
}

Records parse_records(const Json& array) {
  Records records;
  for (const auto& entry : array) {
    const auto version = Version::parse(string_member(entry, "version"));
    if (!version) continue;
    try {
      const auto file = string_member(entry, "subdir") + "/" + string_member(entry, "fn");
      const Json package = {
          {"file", file}, {"sha256", entry.at("sha256")}, {"size", entry.at("size")}};
      records.push_back({string_member(entry, "name"),
                         *version,
                         string_member(entry, "build"),
                         {entry.value("build_number", std::uint64_t{0}),
                          entry.value("timestamp", std::uint64_t{0})},
                         entry.value("depends", Strings()),
                         cuda::Package::from_json(package)});
    } catch (const BadValue&) {         // NOLINT(bugprone-empty-catch): others may be sound.
    } catch (const Json::exception&) {  // NOLINT(bugprone-empty-catch)
    }
  }
  return records;
}

Strings Listing::names_to_seek(const cuda::Platform& platform) {
  Strings names(metapackages.begin(), metapackages.end());
  for (const auto& row : package_rows(subdir_of(platform))) {
    for (const auto& part : row.parts) names.push_back(part.name);
  }
  return names;
}

Listing::Listing(const cuda::Platform& platform, Records records)
    : platform_(platform), records_(std::move(records)) {
  std::erase_if(records_, is_for_jetson);
  // The file's name settles a tie, so that the order in which they were listed does not.
  std::ranges::sort(records_, [](const Record& a, const Record& b) {
    return std::tie(b.version, b.recency, a.package.file) <
           std::tie(a.version, a.recency, b.package.file);
  });
}

std::vector<cuda::ArchiveInfo> Listing::toolkit_components(const Version& release) const {
  const auto stated = versions_in(release, records_);
  if (!stated) return {};
  const auto newest = [&](const PackageRow& row, const std::optional<Version>& version) {
    return newest_build(row, records_, [&](const Record& record) {
      if (version) return record.version == *version;
      return cuda_of(record).value_or(Version()).line() == release.line();
    });
  };

  std::map<std::string, std::pair<std::string, Build>> by_stem;
  for (const auto& row : package_rows(subdir_of(platform_))) {
    const auto stem = cuda::stem_of(row.component);
    if (is_product(row) || by_stem.contains(stem)) continue;
    std::optional<Build> build;
    // What was split off another component has that one's version, where it can.
    const auto origin = by_stem.find(
        cuda::shipped_in(stem, Version::of({12, 0}), platform_, cuda::SourceName::conda)
            .value_or(""));
    if (stated->contains(stem))
      build = newest(row, stated->at(stem));
    else if (origin != by_stem.end())
      build = newest(row, origin->second.second.version);

    const bool is_folded =
        cuda::shipped_in(stem, release, platform_, cuda::SourceName::conda) != stem;
    if (!build && !is_folded && !stated->contains(stem)) build = newest(row, std::nullopt);
    if (build && !is_folded)
      by_stem[stem] = {row.component, std::move(*build)};
    else if (build && origin != by_stem.end())
      std::ranges::copy(build->packages, std::back_inserter(origin->second.second.packages));
    else if (is_folded && origin != by_stem.end() &&
             depends_on(row, origin->second.second, records_))
      by_stem.erase(origin);
  }

  std::vector<cuda::ArchiveInfo> components;
  if (!by_stem.contains("nvcc")) return components;
  for (auto& [stem, named] : by_stem)
    components.push_back(info_of(named.first, platform_, std::move(named.second)));
  return components;
}

std::vector<cuda::ArchiveInfo> Listing::product_builds(const std::string& product,
                                                       const Version& release) const {
  const auto key = key_of_product(product);
  std::map<unsigned, cuda::ArchiveInfo> by_major;
  for (const auto& row : package_rows(subdir_of(platform_))) {
    if (row.component != key) continue;
    std::set<unsigned> majors;
    for (const auto& record : records_) {
      const bool is_its = std::ranges::count(row.parts, record.name, &PackageRow::Part::name) > 0;
      const auto cuda = is_its ? cuda_of(record) : std::nullopt;
      if (cuda && (*cuda)[0] >= first_major) majors.insert((*cuda)[0]);
    }
    for (const auto major : majors) {
      auto build = newest_build(row, records_, [&](const Record& record) {
        if (label_of(record.version) != release) return false;
        // A package of headers may leave it to its library to say.
        const auto cuda = cuda_of(record);
        return cuda ? (*cuda)[0] == major : record.name.ends_with("-dev");
      });
      if (!build || by_major.contains(major)) continue;
      by_major[major] = info_of(key, platform_, std::move(*build));
      by_major[major].variant = fmt::format("cuda{}", major);
    }
  }
  std::vector<cuda::ArchiveInfo> builds;
  builds.reserve(by_major.size());
  for (auto& [major, info] : by_major) builds.push_back(std::move(info));
  return builds;
}

std::vector<cuda::ArchiveInfo> Listing::components(const std::string& product,
                                                   const Version& release) const {
  return product == "cuda" ? toolkit_components(release) : product_builds(product, release);
}

cuda::Versions Listing::releases(const std::string& product) const {
  const auto key = key_of_product(product);
  Strings names;
  for (const auto& row : package_rows(subdir_of(platform_))) {
    if (row.component == key) names.push_back(row.parts.front().name);
  }
  std::set<Version, std::greater<>> labels;
  for (const auto& record : records_) {
    if (product == "cuda" ? is_metapackage(record) : contains(names, record.name))
      labels.insert(label_of(record.version));
  }
  std::erase_if(labels, [&](const Version& label) { return components(product, label).empty(); });
  return {labels.begin(), labels.end()};
}

}  // namespace minictk::source::conda
