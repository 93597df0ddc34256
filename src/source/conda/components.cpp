#include "minictk/source/conda/components.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/limits.hpp"
#include "minictk/base/parallel.hpp"
#include "minictk/cuda/on_demand.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/source/conda/adopt.hpp"
#include "minictk/source/conda/libstdcxx.hpp"
#include "minictk/source/conda/stub.hpp"
#include "minictk/source/conda/table.hpp"
#include "minictk/source/conda/tool.hpp"

namespace minictk::source::conda {
namespace {

cuda::Packages packages_to_take(const cuda::Tree& tree, const cuda::Artifact& artifact) {
  return artifact.packages(tree.subset_of(artifact));
}

// The largest subset that takes no more than these.
Subset subset_served_by(const cuda::Packages& taken, const cuda::Packages& all) {
  if (taken == all) return Subset::all;
  const auto serves = [&](const SubsetRow& row) {
    return packages_within(row.subset, all) == taken;
  };
  return std::ranges::find_if(subset_rows, serves)->subset;
}

// Puts it among the files of the package with the headers, as if that had shipped it.
void add_stub(const cuda::MadeStub& made, const cuda::Tree& tree, const Path& folder,
              std::vector<PackageFile>& files) {
  std::string headers;
  for (const auto& file : files) {
    if (file.header.type == archive::Header::Type::file && file.header.name.ends_with(".h"))
      headers += os::read_file(file.file, limits::source_bytes).value_or("") + "\n";
  }
  const auto name = fmt::format("lib{}.so", made.library);
  const auto soname = fmt::format("{}.{}", name, made.number.value_or(tree.version[0]));
  const auto bytes = stub_library(soname, functions_named_in(headers, made.functions),
                                  tree.platform.name != "linux-64");
  os::write_file(folder / name, bytes);
  const archive::Header link{
      .name = "lib/" + name, .type = archive::Header::Type::symlink, .link = soname};
  files.insert(
      files.begin(),
      {{link},
       {{"lib/stubs/" + name, archive::Header::Type::file, 0755, bytes.size()}, folder / name}});
}

store::Entry take_component(const Micromamba& micromamba, const store::Cache& cache,
                            const cuda::Tree& tree, const cuda::Artifact& artifact,
                            const cuda::Packages& packages, bool replace) {
  const auto subset = subset_served_by(packages, artifact.packages());
  auto files = list_files(micromamba, packages);
  const auto* made = cuda::stub_made_for(artifact);
  if (made != nullptr) add_stub(*made, tree, micromamba.verified_folder(packages.front()), files);
  files = tree.tool() != nullptr
              ? in_tool_layout(tree.kind, files)
              : in_nvidia_layout(files, row_of(subset).has_stubs || made != nullptr);
  for (auto& file : files) {
    if (file.header.name == "bin/nvcc.profile") rewrite(file, nvidia_profile);
    const bool is_library = file.header.type == archive::Header::Type::file && !file.is_absent &&
                            folder_of(file.header.name) == "lib" &&
                            contains(file.header.name, ".so");
    if (is_library && tree.kind == cuda::TreeKind::cuda) fit_to_older_libstdcxx(file.file);
  }
  const store::Staging staging(cache, artifact.sha256.hex());
  auto members = adopt(files, staging, artifact.sha256, artifact.size, artifact.label());
  return staging.publish({artifact.sha256, subset}, std::move(members), replace);
}

bool has_static_libraries_at_nvidia(const std::string& component) {
  // conda-forge never packs those of the first two, so the table has no package for them.
  return component == "cudnn" || component == "nccl" || has_static_package(component);
}

// micromamba downloads for one platform at a time.
void fetch_side(Micromamba& micromamba, const Channel& channel, const cuda::Tree& tree,
                const std::map<const cuda::Artifact*, Unpacked*>& wanted, bool replace,
                unsigned threads) {
  if (wanted.empty()) return;
  std::vector<std::pair<const cuda::Artifact*, Unpacked*>> jobs(wanted.begin(), wanted.end());
  Micromamba::Groups groups;
  for (const auto& [artifact, result] : jobs)
    groups[artifact->label()] = packages_to_take(tree, *artifact);
  const auto target = tree.target.value_or(tree.platform);
  micromamba.download(groups, subdir_of(jobs.front().first->for_target ? target : tree.platform));

  std::ranges::sort(jobs, std::greater<>(),
                    [&](const auto& job) { return size_of(groups.at(job.first->label())); });
  try {
    for_each_parallel(jobs.size(), threads, [&](std::size_t i) {
      const auto& [artifact, result] = jobs[i];
      const auto& packages = groups.at(artifact->label());
      *result = {take_component(micromamba, channel.cache(), tree, *artifact, packages, replace),
                 size_of(packages)};
    });
  } catch (const Error&) {
    micromamba.remove_packages();
    throw;
  }
  micromamba.remove_packages();
}

}  // namespace

void warn_of_missing_static_libraries(const cuda::Tree& tree,
                                      const std::vector<cuda::Artifact>& artifacts,
                                      Progress& progress) {
  Strings lacking;
  for (const auto& artifact : artifacts) {
    const auto packages = artifact.packages();
    if (tree.subset == Subset::all && !packages.empty() &&
        has_static_libraries_at_nvidia(artifact.name) &&
        std::ranges::count(packages, Subset::all, &cuda::Package::subset) == 0)
      lacking.push_back(artifact.label());
  }
  if (lacking.empty()) return;
  progress.warn(
      fmt::format("conda-forge, or your mirror of it, has no static libraries of {} "
                  "for this release",
                  join(lacking, ", ")));
}

std::vector<Unpacked> fetch_components(const Channel& channel, const cuda::Tree& tree,
                                       const std::vector<cuda::Artifact>& artifacts, bool replace,
                                       unsigned threads) {
  auto micromamba = channel.micromamba();
  warn_of_missing_static_libraries(tree, artifacts, channel.progress());
  std::vector<Unpacked> results(artifacts.size());
  for (const bool for_target : {false, true}) {
    std::map<const cuda::Artifact*, Unpacked*> wanted;
    for (std::size_t i = 0; i < artifacts.size(); ++i) {
      const auto& artifact = artifacts[i];
      if (artifact.for_target != for_target) continue;
      // Another minictk may have fetched it while this one waited.
      auto stored = store::find_entry(channel.cache(), artifact.sha256, tree.subset_of(artifact));
      if (stored && !replace)
        results[i] = {std::move(*stored)};
      else
        wanted[&artifact] = &results[i];
    }
    fetch_side(micromamba, channel, tree, wanted, replace, threads);
  }
  return results;
}

}  // namespace minictk::source::conda
