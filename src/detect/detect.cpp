#include "minictk/detect/detect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "minictk/base/parallel.hpp"
#include "minictk/cuda/products.hpp"
#include "minictk/detect/source_tree.hpp"
#include "minictk/os/cancellation.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::detect {
namespace {

FileMentions mentions_in(const SourceFile& file) {
  const auto text = read_source(file.path);
  auto found = file.language == Language::c ? FileMentions{mentions_in_source(text)}
                                            : mentions_in_build_file(text, file.language);
  auto& mentions = found.components;
  if (file.path.text().ends_with(".cu")) mentions.insert(mentions.begin(), {"nvcc", 1});
  const bool says_anything = !mentions.empty() || !found.toolchain.empty();
  if (says_anything && file.ignores && file.ignores->ignores(file.path, false)) return {};
  // A module that seeks a package does not say that the build needs it.
  if (file.language == Language::cmake && file.path.name().starts_with("Find")) {
    for (auto& mention : mentions) mention.is_conditional = true;
    found.toolchain.clear();
  }
  return found;
}

class OwnHeaders {
 public:
  explicit OwnHeaders(const std::vector<SourceFile>& files) {
    for (const auto& file : files) by_name_.emplace(name_of(file.path.text()), &file.path);
  }

  // A wrapper may include the header whose name it bears.
  bool have(const std::string& header, const Path& includer) const {
    const auto ending = "/" + header;
    if (header.empty() || includer.text().ends_with(ending)) return false;
    const auto [first, last] = by_name_.equal_range(name_of(header));
    return std::any_of(first, last,
                       [&](const auto& file) { return file.second->text().ends_with(ending); });
  }

 private:
  std::unordered_multimap<std::string_view, const Path*> by_name_;
};

bool is_only_suggested(const Mention& mention) {
  return mention.stem.starts_with("nsight") ||
         (mention.is_conditional && cuda::WantedProduct::parse(mention.stem));
}

std::string place_of(std::size_t line, const SourceFile& file, const Path& folder) {
  const auto name = file.path.text().substr((folder / "").text().size());
  return fmt::format("{}:{}", has_control_character(name) ? in_quotes(name) : name, line);
}

bool is_beside_the_build(const std::string& place) {
  const Strings folders = {"3rdparty",    "deps",        "example",    "examples", "extern",
                           "external",    "sample",      "samples",    "test",     "tests",
                           "third-party", "third_party", "thirdparty", "vendor"};
  return std::ranges::any_of(split(lower_case(folder_of(place)), "/"),
                             [&](const std::string& step) { return contains(folders, step); });
}

void add_toolchain(const ToolchainMention& mention, const std::string& place, Detection& found) {
  using Kind = ToolchainMention::Kind;
  if (is_beside_the_build(place)) return;
  switch (mention.kind) {
    case Kind::architecture: found.architectures.emplace(mention.text, place); break;
    case Kind::fixed_root: found.fixed_roots.emplace(mention.text, place); break;
    case Kind::native_architecture:
      if (found.native_architecture.empty()) found.native_architecture = place;
      break;
  }
}

Detection scan_files(const std::vector<SourceFile>& files, const Path& folder, unsigned threads) {
  std::vector<FileMentions> mentions(files.size());
  for_each_parallel(files.size(), threads, [&](std::size_t i) {
    os::Cancellation().check();
    mentions[i] = mentions_in(files[i]);
  });

  const OwnHeaders own(files);
  Detection found;
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (const auto& mention : mentions[i].toolchain)
      add_toolchain(mention, place_of(mention.line, files[i], folder), found);
    for (const auto& mention : mentions[i].components) {
      // Whoever uses OpenCL, or builds a deviceQuery, does not mean NVIDIA's.
      if (mention.stem == "opencl" || mention.stem == "demo_suite") continue;
      auto& places = is_only_suggested(mention) ? found.suggested : found.needed;
      if (!places.contains(mention.stem) && !own.have(mention.header, files[i].path))
        places[mention.stem] = place_of(mention.line, files[i], folder);
      if (!mention.static_library.empty() && !mention.is_conditional)
        found.static_libraries.emplace(
            mention.stem,
            StaticLibrary{mention.static_library, place_of(mention.line, files[i], folder)});
    }
  }
  found.uses_torch = found.needed.erase("torch") > 0;
  std::erase_if(found.suggested,
                [&](const auto& place) { return found.needed.contains(place.first); });
  return found;
}

}  // namespace

Detection scan(const Path& folder, unsigned threads) {
  return scan_files(list_sources(folder), folder, threads);
}

Detection scan_build_files(const Path& folder) {
  std::vector<SourceFile> files;
  for (const auto& name : os::list_folder(folder)) {
    const auto language = language_of(name);
    if (language && language != Language::c) files.push_back({folder / name, *language, nullptr});
  }
  return scan_files(files, folder, 1);
}

}  // namespace minictk::detect
