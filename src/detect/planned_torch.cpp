#include "minictk/detect/planned_torch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "minictk/base/limits.hpp"
#include "minictk/detect/installed_package.hpp"
#include "minictk/detect/package_lists.hpp"
#include "minictk/detect/requirements.hpp"
#include "minictk/detect/source_tree.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::detect {
namespace {

using Line = std::optional<cuda::Version>;

// 12.8 for "cu128" after the mark.
Line line_after(std::string_view text, std::string_view mark) {
  const auto number = number_after(text, mark).value_or(0);
  return number >= 110 && number <= 999 ? Line(cuda::Version::of({number / 10, number % 10}))
                                        : std::nullopt;
}

// A lock of 2 MB takes 50 ms to parse, at every start. Each package's table is valid TOML by
// itself, so those that name neither torch nor the runtime are left out.
std::string packages_worth_parsing(std::string_view lock) {
  const auto* header = contains(lock, "\n[[package]]") ? "\n[[package]]" : "\n[[packages]]";
  std::string kept;
  while (!lock.empty()) {
    const auto package = lock.substr(0, std::min(lock.find(header), lock.size()) + 1);
    if (contains(package, "torch") || contains(package, "nvidia-cuda-runtime") ||
        contains(package, "cuda-toolkit"))
      kept += package;
    lock.remove_prefix(package.size());
  }
  return kept;
}

void add(TorchLines& lines, const Line& line) {
  if (line) lines.insert(*line);
}

// As .../whl/cu128 or .../nightly/cu128.
Line line_of_index(std::string_view address) {
  return std::max({line_after(address, "/whl/cu"), line_after(address, "/nightly/cu"),
                   line_after(address, "/test/cu"),
                   line_after(replace_all(address, "=", " "), "--torch-backend cu")});
}

// The usual index has no mark in torch's version, but each release has its CUDA there.
Line line_of_plain_release(const cuda::Version& torch) {
  constexpr auto firsts = std::to_array<std::pair<unsigned, unsigned>>(
      {{1, 121}, {5, 124}, {7, 126}, {8, 128}, {11, 130}, {15, 132}});
  constexpr unsigned last_known = 16;
  Line line;
  for (const auto& [minor, cuda] : firsts) {
    if (torch[0] == 2 && torch.size() > 1 && minor <= torch[1] && torch[1] <= last_known)
      line = cuda::Version::of({cuda / 10, cuda % 10});
  }
  return line;
}

// To its second number, for "==2.6.*", "~=2.6.0", "<=2.6.0" or "<2.7".
std::optional<cuda::Version> newest_allowed_by(const std::string& requirement) {
  for (const std::string_view relation : {"==", "~=", "<=", "<"}) {
    const auto at = requirement.find(relation);
    if (at == std::string::npos) continue;
    const auto words = split(requirement.substr(at), "<=~ ,;)+");
    auto version = cuda::Version::parse(words.empty() ? "" : replace_all(words.front(), ".*", ""));
    if (!version || (relation == "~=" && version->size() < 3)) continue;
    if (relation != "<" || (*version)[2] > 0) return version;
    if ((*version)[1] > 0) return cuda::Version::of({(*version)[0], (*version)[1] - 1});
  }
  return std::nullopt;
}

bool is_index_without_cuda(const std::string& option) {
  return contains(option, "/whl/cpu") || contains(option, "/whl/rocm") ||
         (option.starts_with("--torch-backend") && option.ends_with("cpu"));
}

// Then no other file may speak for it.
bool pins_torch(const Strings& requirements) {
  return std::ranges::any_of(requirements, [](const std::string& line) {
    return package_name_in(line) == "torch" && contains(line.substr(0, line.find(';')), "==");
  });
}

bool is_the_runtime(std::string_view name) {
  return name.starts_with("nvidia-cuda-runtime") || name == "cuda-toolkit";
}

std::string text_at(TomlView value) { return value.value_or(std::string()); }

std::vector<TomlView> items_of(TomlView value) {
  if (!value.is_array()) return value ? std::vector{value} : std::vector<TomlView>();
  std::vector<TomlView> items;
  for (const auto& item : *value.as_array()) items.emplace_back(item);
  return items;
}

bool may_hold(TomlView entry, const Installation& installation) {
  const auto forks = strings_in(entry["resolution-markers"]);
  const auto may_be_ours = [&](const TomlString& fork) {
    return evaluate_marker(fork.text, installation) != false;
  };
  return evaluate_marker(text_at(entry["marker"]), installation) != false &&
         (forks.empty() || std::ranges::any_of(forks, may_be_ours));
}

class LockReader {
 public:
  // As pylock.toml and uv.lock call the list.
  LockReader(const toml::table& lock, const Installation& installation)
      : packages_(items_of(lock[lock.contains("packages") ? "packages" : "package"])),
        installation_(installation) {
    std::erase_if(packages_, [&](TomlView package) { return !may_hold(package, installation); });
  }

  TorchLines run() const {
    const auto chosen = chosen_by_extras();
    TorchLines lines;
    for (const auto package : packages_) {
      const auto version = text_at(package["version"]);
      if (text_at(package["name"]) != "torch" || (!chosen.empty() && !contains(chosen, version)))
        continue;
      if (contains(version, "+"))
        add(lines, line_after(version, "+cu"));
      else
        lines.merge(runtimes_of(package));
    }
    return lines;
  }

 private:
  // The versions of torch that the command's extras and groups name.
  Strings chosen_by_extras() const {
    Strings versions;
    for (const auto package : packages_) {
      // uv installs that group unasked.
      for (const auto& extra :
           installation_.extras.empty() ? Strings{"dev"} : installation_.extras) {
        for (const auto* table : {"optional-dependencies", "dev-dependencies"}) {
          for (const auto one : items_of(package[table][package_name_in(extra)])) {
            if (text_at(one["name"]) == "torch" && one["version"] && may_hold(one, installation_))
              versions.push_back(text_at(one["version"]));
          }
        }
      }
    }
    return versions;
  }

  // pylock.toml need not list a package's dependencies.
  TorchLines runtimes_of(TomlView torch) const {
    auto named = items_of(torch["dependencies"]);
    TorchLines lines;
    for (const auto package : packages_) {
      const auto name = text_at(package["name"]);
      const auto version = text_at(package["version"]);
      const auto is_it = [&](TomlView one) {
        return text_at(one["name"]) == name && one["version"].value_or(version) == version &&
               may_hold(one, installation_);
      };
      const auto number = is_the_runtime(name) ? cuda::Version::parse(version) : std::nullopt;
      if (number && (named.empty() || std::ranges::any_of(named, is_it)))
        lines.insert(number->line());
    }
    return lines;
  }

  std::vector<TomlView> packages_;
  const Installation& installation_;
};

void add_strings_under(const toml::node& value, const std::string& key, int depth, Strings& found) {
  if (const auto* table = value.as_table(); table != nullptr && depth > 0) {
    // uv takes from such an index only what names it.
    if ((*table)["explicit"].value_or(false)) return;
    for (const auto& [name, item] : *table)
      add_strings_under(item, std::string(name.str()), depth - 1, found);
  } else if (const auto* array = value.as_array(); array != nullptr && depth > 0) {
    for (const auto& item : *array) add_strings_under(item, key, depth - 1, found);
  } else if (const auto text = value.value_or(std::string()); key == "torch-backend") {
    found.push_back("--index-url /whl/" + text);
  } else if (contains(key, "url") || key == "find-links") {
    found.push_back("--index-url " + text);
  } else if (key == "torch" && cuda::Version::parse(text)) {
    found.push_back("torch==" + text);
  } else if (key != "description" && key != "keywords" && key != "text") {
    found.push_back(text);
  }
}

// uv's sources and Poetry's dependencies give torch an index of its own, by its name.
TorchLines lines_of_torchs_own_index(const toml::table& file, const Installation& installation) {
  const auto tool = file["tool"];
  auto indexes = items_of(tool["uv"]["index"]);
  std::ranges::copy(items_of(tool["poetry"]["source"]), std::back_inserter(indexes));
  auto sources = items_of(tool["uv"]["sources"]["torch"]);
  std::ranges::copy(items_of(tool["poetry"]["dependencies"]["torch"]), std::back_inserter(sources));
  for (const auto& [name, group] : table_at(tool["poetry"]["group"]))
    std::ranges::copy(items_of(TomlView(group)["dependencies"]["torch"]),
                      std::back_inserter(sources));
  const auto is_asked_for = [&](TomlView source) {
    return contains(installation.extras, text_at(source["extra"])) ||
           contains(installation.extras, text_at(source["group"]));
  };
  if (std::ranges::any_of(sources, is_asked_for)) std::erase_if(sources, std::not_fn(is_asked_for));
  TorchLines lines;
  for (const auto source : sources) {
    if (!may_hold(source, installation) ||
        evaluate_marker(text_at(source["markers"]), installation) == false)
      continue;
    add(lines, std::max({line_after(text_at(source) + text_at(source["version"]), "+cu"),
                         line_of_index(text_at(source["url"]))}));
    for (const auto index : indexes) {
      if (text_at(index["name"]) == text_at(source["index"]) + text_at(source["source"]) &&
          index["name"])
        add(lines, line_of_index(text_at(index["url"])));
    }
  }
  return lines;
}

// uv takes these in place of every other requirement of torch.
Strings overrides_of_torch(const toml::table& file, const Installation& installation) {
  Strings overrides;
  for (const auto& [text, line] : strings_in(file["tool"]["uv"]["override-dependencies"])) {
    const auto marker = contains(text, ";") ? text.substr(text.find(';') + 1) : "";
    if (package_name_in(text) == "torch" && evaluate_marker(marker, installation) != false)
      overrides.push_back(text);
  }
  return overrides;
}

TorchLines lines_in_requirements(const Strings& lines, const Path& folder,
                                 const Installation& installation) {
  return torchs_cuda_in_requirements(with_included_files(lines, folder), installation);
}

TorchLines lines_in(const Path& file, const Installation& installation) {
  const auto name = file.name();
  if (name == "pyproject.toml")
    return torchs_cuda_in_pyproject(read_source(file), installation, file.parent());
  if (name.ends_with(".txt"))
    return lines_in_requirements({"-r " + name}, file.parent(), installation);
  if (os::info_behind(file).value_or(os::FileInfo()).type != os::FileInfo::Type::file) return {};
  return torchs_cuda_in_lock(os::read_file(file, limits::document_bytes).value_or(""),
                             installation);
}

// Files of one rank are equals, and a lower rank comes first. Nothing for a file that says nothing.
std::optional<int> rank_of(const std::string& name) {
  if (name == "uv.lock") return 0;
  if (name == "pylock.toml") return 1;
  if (name.starts_with("pylock.") && name.ends_with(".toml")) return 2;
  if (name == "pyproject.toml") return 3;
  if (name == "requirements.txt") return 4;
  return language_of(name) == Language::requirements ? std::optional(5) : std::nullopt;
}

std::optional<PlannedTorch> one_of(const std::map<cuda::Version, std::string>& files) {
  if (files.empty()) return std::nullopt;
  const auto& [oldest, file] = *files.begin();
  const auto& [newest, other] = *files.rbegin();
  return PlannedTorch{oldest, file,
                      oldest == newest ? "" : fmt::format("CUDA {} in {}", newest.label(), other)};
}

std::optional<PlannedTorch> planned_in(const Path& folder, Installation installation) {
  const auto pinned = split(
      installation.is_python_certain ? "" : read_source(folder / ".python-version"), " \r\n-@");
  for (const auto& word : pinned) {
    if (const auto version = cuda::Version::parse(word); version && version->size() > 1)
      installation.python = version->line();
  }
  std::map<int, std::set<std::string>> by_rank;
  for (const auto& name : os::list_folder(folder)) {
    if (const auto rank = rank_of(name)) by_rank[*rank].insert(name);
  }
  for (const auto& [rank, names] : by_rank) {
    std::map<cuda::Version, std::string> files;
    for (const auto& name : names) {
      for (const auto& line : lines_in(folder / name, installation)) files.emplace(line, name);
    }
    const bool is_settled = names.contains("requirements.txt") &&
                            pins_torch(with_included_files({"-r requirements.txt"}, folder));
    if (!files.empty() || is_settled) return one_of(files);
  }
  return std::nullopt;
}

}  // namespace

TorchLines torchs_cuda_in_lock(std::string_view text, const Installation& installation) {
  const auto lock = try_parse_toml(packages_worth_parsing(text)).value_or(toml::table());
  return LockReader(lock, installation).run();
}

TorchLines torchs_cuda_in_pyproject(std::string_view text, const Installation& installation,
                                    const Path& folder) {
  const auto file = try_parse_toml(text).value_or(toml::table());
  if (auto lines = lines_of_torchs_own_index(file, installation); !lines.empty()) return lines;
  // Each installer has tables of its own for requirements and indexes, so every string counts.
  Strings lines;
  add_strings_under(file, "", limits::document_nesting, lines);
  for (auto& [requirement, line] : requirements_in_named_files(file, folder))
    lines.push_back(std::move(requirement));
  if (auto overrides = overrides_of_torch(file, installation); !overrides.empty()) {
    std::erase_if(lines, [](const std::string& line) { return package_name_in(line) == "torch"; });
    std::ranges::move(overrides, std::back_inserter(lines));
    return torchs_cuda_in_requirements(lines, installation);
  }
  const auto extras = file["project"]["optional-dependencies"];
  for (const auto& extra : installation.extras) {
    Strings own;
    for (const auto& [requirement, line] : strings_in(extras[extra])) own.push_back(requirement);
    if (auto chosen = torchs_cuda_in_requirements(own, installation); !chosen.empty())
      return chosen;
  }
  return torchs_cuda_in_requirements(lines, installation);
}

TorchLines torchs_cuda_in_requirements(const Strings& lines, const Installation& installation) {
  // The weightiest first.
  TorchLines of_marks;
  TorchLines of_runtime;
  TorchLines of_indexes;
  TorchLines of_releases;
  bool has_torch = false;
  bool is_without_cuda = false;
  for (const auto& line : lines) {
    const auto text = lower_case(trim(line));
    if (text.starts_with('-')) add(of_indexes, line_of_index(text));
    is_without_cuda |= text.starts_with('-') && is_index_without_cuda(text);
    const auto mark = std::min(text.find(';'), text.size());
    const auto marker = std::string(trim(line).substr(std::min(mark + 1, text.size())));
    const auto name = package_name_in(text);
    if ((!name.starts_with("torch") && !is_the_runtime(name)) ||
        evaluate_marker(marker.substr(0, marker.find(" --")), installation) == false)
      continue;
    const auto version = newest_allowed_by(text.substr(0, mark));
    is_without_cuda |= name == "torch" && (contains(text, "+cpu") || contains(text, "+rocm"));
    has_torch |= name == "torch";
    if (name.starts_with("torch"))
      add(of_marks,
          std::max({line_after(text, "+cu"), line_after(text, "%2bcu"), line_of_index(text)}));
    if (version && is_the_runtime(name)) of_runtime.insert(version->line());
    if (version && name == "torch" && !installation.is_windows)
      add(of_releases, line_of_plain_release(*version));
  }
  if (!of_marks.empty()) return of_marks;
  if (has_torch && !of_runtime.empty()) return of_runtime;
  return of_indexes.empty() && !is_without_cuda ? of_releases : of_indexes;
}

std::optional<PlannedTorch> find_planned_torch(const Path& start, const Strings& command,
                                               const Installation& installation) {
  std::map<cuda::Version, std::string> named;
  for (const auto& line : lines_in_requirements(as_requirements(command), start, installation))
    named.emplace(line, "the command");
  if (!named.empty() || pins_torch(with_included_files(as_requirements(command), start)))
    return one_of(named);
  for (auto folder = start;; folder = folder.parent()) {
    try {
      if (auto planned = planned_in(folder, installation)) return planned;
    } catch (const os::Denied&) {
      return std::nullopt;
    }
    if (os::is_visible(folder / ".git") || folder.parent() == folder) return std::nullopt;
  }
}

}  // namespace minictk::detect
