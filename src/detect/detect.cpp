#include "minictk/detect/detect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "minictk/base/parallel.hpp"
#include "minictk/detect/cmake_condition.hpp"
#include "minictk/detect/detection_memo.hpp"
#include "minictk/detect/makefile.hpp"
#include "minictk/detect/named_sources.hpp"
#include "minictk/detect/requirements.hpp"
#include "minictk/detect/source_tree.hpp"
#include "minictk/detect/weigh.hpp"
#include "minictk/os/cancellation.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::detect {
namespace {

Switches switches_for(std::string_view text, Language language, const Given& given) {
  auto switches = given.switches;
  if (language != Language::make || given.for_make.empty()) return switches;
  const auto own = parse_makefile(text, "").values;
  for (const auto& [name, value] : given.for_make) {
    if (!own.contains(name) || own.at(name).is_default) switches.emplace(name, value);
  }
  return switches;
}

FileMentions mentions_in(const SourceFile& file, const Given& given) {
  const auto text = read_source(file.path);
  auto found =
      file.language == Language::c
          ? FileMentions{mentions_in_source(text)}
          : mentions_in_build_file(text, file.language, switches_for(text, file.language, given),
                                   file.path.parent());
  auto& mentions = found.components;
  if (file.path.text().ends_with(".cu")) mentions.insert(mentions.begin(), {"nvcc", 1});
  const bool says_anything = !mentions.empty() || file.language != Language::c;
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

std::string path_from(Path folder, const Path& file) {
  std::string way_up;
  for (; !file.text().starts_with((folder / "").text()); folder = folder.parent()) {
    if (folder == folder.parent()) return file.text();
    way_up += "../";
  }
  return way_up + file.text().substr((folder / "").text().size());
}

Detection scan_files(const std::vector<SourceFile>& files, const Path& folder, unsigned threads,
                     const Given& given = {}) {
  std::vector<FileMentions> mentions(files.size());
  for_each_parallel(files.size(), threads, [&](std::size_t i) {
    os::Cancellation().check();
    mentions[i] = mentions_in(files[i], given);
  });

  const OwnHeaders own(files);
  std::vector<ScannedFile> scanned;
  Strings malformed;
  for (const auto& words : given.steps) {
    auto packages = mentions_in_requirements(as_requirements(words), os::absolute("."));
    for (auto& mention : packages.components) mention.line = 0;
    scanned.push_back({"the command", Language::requirements, std::move(packages)});
    scanned.push_back({"the command", Language::requirements, mentions_in_command(words)});
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto& path = files[i].path;
    const auto language = files[i].language;
    // Those further down are often templates or test data.
    if (mentions[i].is_malformed && path.parent() == folder)
      malformed.push_back("the malformed " + in_quotes(path.name()));
    auto& components = mentions[i].components;
    std::erase_if(components, [&](const Mention& one) { return own.have(one.header, path); });
    if (language != Language::c || !components.empty() ||
        !product_of_template(name_of(path.text())).empty())
      scanned.push_back({path_from(folder, path), language, std::move(mentions[i])});
  }
  auto found = weigh(scanned);
  found.unread = std::move(malformed);
  return found;
}

bool has_python_lock(const Path& folder) {
  return std::ranges::any_of(os::list_folder(folder), is_python_lock);
}

using CMakeFiles = std::vector<std::pair<std::string, FileMentions>>;

CMakeFiles cmake_files_that_are_read(const Path& folder, Switches known) {
  constexpr std::size_t most_files = 200;
  const auto* is_unix = os::is_windows ? "0" : "1";
  known.insert({{"UNIX", is_unix},
                {"LINUX", is_unix},
                {"WIN32", os::is_windows ? "1" : "0"},
                {"APPLE", "0"}});
  CMakeFiles read;
  // Each with the source folder that is current there.
  std::vector<std::pair<std::string, std::string>> files{{"CMakeLists.txt", ""}};
  for (std::size_t i = 0; i < std::min(files.size(), most_files); ++i) {
    const auto [file, current] = files[i];
    read.emplace_back(file,
                      mentions_in_build_file(read_source(folder / file), Language::cmake, known));
    known.erase(no_other_variable_is_set);
    for (const auto& next : read.back().second.always_read) {
      const auto path = next.starts_with('/') ? next.substr(1) : current + next;
      files.emplace_back(
          path, path.ends_with("/CMakeLists.txt") ? fmt::format("{}/", folder_of(path)) : current);
    }
  }
  return read;
}

Switches options_left_on(const CMakeFiles& files) {
  Switches options;
  for (const auto& [file, found] : files) {
    for (const auto& name : found.options_on) options[name] = "ON";
  }
  for (const auto& [file, found] : files) {
    for (const auto& name : found.assigned) options.erase(name);
  }
  return options;
}

}  // namespace

Detection scan(const Path& folder, unsigned threads, const Given& given, std::string& memo) {
  auto tree = list_sources(folder, threads);
  std::ranges::move(list_sources_above(folder, tree.files), std::back_inserter(tree.files));
  const auto state = state_of(tree, given);
  auto recalled = recall(memo, state);
  auto found = recalled ? std::move(*recalled) : scan_files(tree.files, folder, threads, given);
  if (!recalled && !state.empty()) memo = memo_of(state, found);
  found.has_python_lock = has_python_lock(folder);
  std::ranges::move(tree.unread, std::back_inserter(found.unread));
  return found;
}

Detection scan_top_files(const Path& folder, unsigned threads, const Given& given) {
  auto found = scan_files(files_in(folder), folder, threads, given);
  found.has_python_lock = has_python_lock(folder);
  return found;
}

CMakeProject read_cmake_project(const Path& folder, const ConfigureSwitches& switches) {
  auto known = switches.given;
  if (switches.are_all) known[no_other_variable_is_set] = "ON";
  auto files = cmake_files_that_are_read(folder, known);
  const auto named = known.size();
  if (switches.are_all) known.merge(options_left_on(files));
  if (known.size() > named) files = cmake_files_that_are_read(folder, known);

  CMakeProject project;
  for (const auto& [file, found] : files) {
    for (const auto& [kind, text, line] : found.toolchain) {
      if (kind == ToolchainMention::Kind::fixed_root)
        project.fixed_roots.emplace(text, fmt::format("{}:{}", file, line));
    }
    project.least_cmake = std::max(project.least_cmake, found.least_cmake);
    project.is_too_old_for_cmake_4 |= found.is_too_old_for_cmake_4();
  }
  return project;
}

Detection scan_build_files(const Path& folder) {
  auto files = files_in(folder);
  std::erase_if(files, [](const SourceFile& file) { return file.language == Language::c; });
  return scan_files(files, folder, 1);
}

}  // namespace minictk::detect
