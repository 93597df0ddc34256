#include "minictk/detect/fixed_paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "minictk/base/error.hpp"
#include "minictk/detect/source_tree.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::detect {
namespace {

class MakefileReader {
 public:
  explicit MakefileReader(const Path& top) : top_(top) {}

  // `folder` is from the top, and is empty or ends in a slash.
  void read_default(const std::string& folder) {
    for (const auto* name : {"GNUmakefile", "makefile", "Makefile"}) {
      if (read(folder, name)) return;
    }
  }

  bool read(const std::string& folder, const std::string& file) {
    constexpr std::size_t most_files = 50;
    const auto path = os::absolute(is_absolute(file) ? file : (top_ / (folder + file)).text());
    if (contains(folder + file, "$") || seen_.size() == most_files || !os::is_visible(path) ||
        os::is_folder(path))
      return false;
    if (!seen_.insert(path.text()).second) return true;
    auto makefile = parse_makefile(read_source(path), folder + file);
    for (auto& fixed : makefile.paths) {
      fixed.is_certain &= folder.empty();
      paths_.push_back(std::move(fixed));
    }
    std::ranges::move(makefile.host_compilers, std::back_inserter(host_compilers_));
    for (auto& [name, value] : makefile.values) {
      if (values_.emplace(name, value).second) continue;
      values_[name].text.clear();
      if (folder.empty()) values_[name].program.clear();
    }
    extended_.insert(makefile.extended.begin(), makefile.extended.end());
    set_otherwise_.insert(makefile.set_otherwise.begin(), makefile.set_otherwise.end());
    std::ranges::move(makefile.system_folders, std::back_inserter(system_folders_));
    links_cuda_ |= makefile.links_cuda;
    for (const auto& included : makefile.includes) read_included(folder, included);
    for (const auto& subfolder : makefile.subfolders) read_subfolder(folder, subfolder);
    return true;
  }

  void read_or_default(const std::string& file) {
    try {
      if (file.empty())
        read_default("");
      else
        read("", file);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): make says itself what it cannot read.
    }
  }

  Strings host_compilers(const Switches& given, const os::Variables& variables) const {
    Strings programs;
    for (auto text : host_compilers_) {
      for (int step = 0; step < 4 && text.size() > 3 && text.starts_with('$'); ++step) {
        const auto name = text.substr(2, text.size() - 3);
        const auto own = values_.find(name);
        const bool is_inherited =
            own == values_.end() || (own->second.is_default && !variables.get(name).empty());
        if (given.contains(name))
          text = given.at(name);
        else
          text = is_inherited ? variables.get(name) : own->second.text;
      }
      if (!text.empty() && text.find_first_of("$ @`") == std::string::npos)
        programs.push_back(text);
    }
    return programs;
  }

  void add_own_compilers(const Switches& given, MakefileCompilers& compilers) const {
    for (const auto* name : {"CC", "CXX"}) {
      const auto own = values_.find(name);
      if (own == values_.end() || given.contains(name)) continue;
      // make has values of its own for these, so ?= does nothing.
      const auto& [text, is_default, is_certain, program] = own->second;
      if (!is_certain || is_default || program.empty() ||
          program.find_first_of("$@`=") != std::string::npos)
        continue;
      compilers.by_variable[name] = program;
      if (text.empty()) compilers.irreplaceable.emplace_back(name);
    }
  }

  FixedPaths take() {
    if (links_cuda_) std::ranges::move(system_folders_, std::back_inserter(paths_));
    for (auto& fixed : paths_) {
      fixed.has_other_values = set_otherwise_.contains(fixed.variable);
      if (extended_.contains(fixed.variable) && !fixed.is_default) fixed.variable.clear();
    }
    return std::move(paths_);
  }

 private:
  // The variable in $(ROOT)/config.mk mostly means this folder, or the top.
  void read_included(const std::string& folder, const std::string& name) {
    const auto end = name.find_last_of(")}");
    if (end == std::string::npos) {
      read(folder, name);
      return;
    }
    const auto first = paths_.size();
    const auto rest = "./" + name.substr(end + 1);
    if (!read(folder, rest)) read("", rest);
    for (auto& fixed : std::span(paths_).subspan(first)) fixed.is_certain = false;
  }

  // $(MAKE) -C $@ may mean any.
  void read_subfolder(const std::string& folder, const std::string& name) {
    const auto here = top_ / (folder + ".");
    const bool is_open = contains(name, "$");
    // CMake's Makefiles have nothing to override.
    if (is_open && (!listed_.insert(folder).second || os::is_visible(here / "CMakeCache.txt")))
      return;
    for (const auto& subfolder : is_open ? os::list_folder(here) : Strings{name}) {
      if (!is_open || (!subfolder.starts_with('.') && os::is_folder(here / subfolder) &&
                       !os::is_visible(here / subfolder / "CMakeCache.txt")))
        read_default(fmt::format("{}{}/", folder, subfolder));
    }
  }

  const Path& top_;
  std::set<std::string> listed_;
  FixedPaths system_folders_;
  bool links_cuda_ = false;
  std::set<std::string> seen_;
  std::set<std::string> extended_;
  std::set<std::string> set_otherwise_;
  Strings host_compilers_;
  std::map<std::string, Makefile::Value> values_;
  FixedPaths paths_;
};

}  // namespace

FixedPaths find_fixed_paths(const Path& folder, const std::string& file) {
  MakefileReader reader(folder);
  reader.read_or_default(file);
  return reader.take();
}

MakefileCompilers find_compilers(const Path& folder, const std::string& file, const Switches& given,
                                 const os::Variables& variables) {
  MakefileReader reader(folder);
  reader.read_or_default(file);
  MakefileCompilers compilers{reader.host_compilers(given, variables)};
  reader.add_own_compilers(given, compilers);
  return compilers;
}

}  // namespace minictk::detect
