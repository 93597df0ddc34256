#include "minictk/detect/detect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "minictk/base/parallel.hpp"
#include "minictk/cuda/products.hpp"
#include "minictk/detect/source_tree.hpp"
#include "minictk/os/cancellation.hpp"

namespace minictk::detect {
namespace {

Mentions mentions_in(const SourceFile& file) {
  const auto text = read_source(file.path);
  auto mentions = file.language == Language::c ? mentions_in_source(text)
                                               : mentions_in_build_file(text, file.language);
  if (file.path.text().ends_with(".cu")) mentions.insert(mentions.begin(), {"nvcc", 1});
  if (!mentions.empty() && file.ignores && file.ignores->ignores(file.path, false)) return {};
  // A module that seeks a package does not say that the build needs it.
  for (auto& mention : mentions)
    mention.is_conditional |=
        file.language == Language::cmake && file.path.name().starts_with("Find");
  return mentions;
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

std::string place_of(const Mention& mention, const SourceFile& file, const Path& folder) {
  const auto name = file.path.text().substr((folder / "").text().size());
  return fmt::format("{}:{}", has_control_character(name) ? in_quotes(name) : name, mention.line);
}

}  // namespace

Detection scan(const Path& folder, unsigned threads) {
  const auto files = list_sources(folder);
  std::vector<Mentions> mentions(files.size());
  for_each_parallel(files.size(), threads, [&](std::size_t i) {
    os::Cancellation().check();
    mentions[i] = mentions_in(files[i]);
  });

  const OwnHeaders own(files);
  Detection found;
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (const auto& mention : mentions[i]) {
      // Whoever uses OpenCL, or builds a deviceQuery, does not mean NVIDIA's.
      if (mention.stem == "opencl" || mention.stem == "demo_suite") continue;
      auto& places = is_only_suggested(mention) ? found.suggested : found.needed;
      if (!places.contains(mention.stem) && !own.have(mention.header, files[i].path))
        places[mention.stem] = place_of(mention, files[i], folder);
      if (!mention.static_library.empty() && !mention.is_conditional)
        found.static_libraries.emplace(
            mention.stem,
            StaticLibrary{mention.static_library, place_of(mention, files[i], folder)});
    }
  }
  found.uses_torch = found.needed.erase("torch") > 0;
  std::erase_if(found.suggested,
                [&](const auto& place) { return found.needed.contains(place.first); });
  return found;
}

}  // namespace minictk::detect
