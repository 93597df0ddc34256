#include "minictk/source/conda/tool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "minictk/source/conda/compiler.hpp"

namespace minictk::source::conda {
namespace {

// Several packages have a file of one name there.
std::string licence_path(const PackageFile& file) {
  const auto& whole = file.file.text();
  const auto package =
      name_of(std::string_view(whole).substr(0, whole.size() - file.header.name.size() - 1));
  return fmt::format("licenses/{}/{}", package, name_of(file.header.name));
}

bool is_of_a_build_tool(const std::string& path) {
  if (folder_of(path) == "bin") return cuda::build_tool_with(std::string(name_of(path))) != nullptr;
  return (folder_of(path) == "lib" && contains(path, ".so")) || path.starts_with("share/cmake");
}

bool is_of_the_driver(const std::string& path) { return folder_of(path) == "cuda-compat"; }

}  // namespace

cuda::Tree tool_tree(cuda::TreeKind kind, const cuda::Version& version,
                     const cuda::Platform& platform, cuda::Packages packages) {
  cuda::Tree tree{.kind = kind,
                  .version = version,
                  .platform = platform,
                  .source = cuda::SourceName::conda,
                  .patch_glibc = false};
  const std::string name(tree.tool()->name);
  std::ranges::sort(packages, {}, &cuda::Package::file);
  cuda::ArchiveInfo info{name, version.label(), std::string(platform.key), "", "", "", ""};
  info.set_packages(std::move(packages));
  tree.artifacts = {cuda::Artifact::check(info, name, version)};
  return tree;
}

std::vector<PackageFile> only_files(const std::vector<PackageFile>& files,
                                    bool (*is_kept)(const std::string&)) {
  std::map<std::string, PackageFile> kept;
  Links links;
  for (auto file : files) {
    auto& header = file.header;
    if (header.name.starts_with("info/licenses/"))
      header.name = licence_path(file);
    else if (!is_kept(header.name))
      continue;
    if (header.type == archive::Header::Type::symlink) links.emplace(header.name, header.link);
    const auto name = header.name;
    kept.emplace(name, std::move(file));
  }

  // One that leaves the tree stays, so that the writer refuses it.
  const auto dangles = [&](const std::string& link) {
    const auto target = follow_links(link, links);
    if (!target || kept.contains(*target)) return false;
    const auto beneath = kept.lower_bound(*target + "/");
    return beneath == kept.end() || !beneath->first.starts_with(*target + "/");
  };
  std::vector<PackageFile> result;
  for (const auto& [path, file] : kept) {
    if (!links.contains(path) || !dangles(path)) result.push_back(file);
  }
  return result;
}

std::vector<PackageFile> in_tool_layout(cuda::TreeKind kind,
                                        const std::vector<PackageFile>& files) {
  if (kind == cuda::TreeKind::gcc) return in_compiler_layout(files);
  if (kind != cuda::TreeKind::compat) return only_files(files, is_of_a_build_tool);
  auto kept = only_files(files, is_of_the_driver);
  // As in NVIDIA's archive.
  for (auto& file : kept) {
    if (is_of_the_driver(file.header.name))
      file.header.name = fmt::format("compat/{}", name_of(file.header.name));
  }
  return kept;
}

}  // namespace minictk::source::conda
