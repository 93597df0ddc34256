#include "minictk/detect/torch_in_files.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "minictk/base/limits.hpp"
#include "minictk/cuda/torch_releases.hpp"
#include "minictk/detect/installed_package.hpp"
#include "minictk/detect/package_lists.hpp"
#include "minictk/detect/requirements.hpp"
#include "minictk/detect/source_tree.hpp"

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

bool is_torch(const std::string& requirement) { return package_name_in(requirement) == "torch"; }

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

// Poetry writes "2.6.0", "~2.6" or {version = "<2.7"}.
std::string as_requirement_of_torch(const toml::node& value) {
  const auto bounds = text_at(TomlView(value)) + text_at(TomlView(value)["version"]);
  const bool is_tilde = bounds.starts_with('~') && !bounds.starts_with("~=");
  if (is_tilde) return "torch==" + bounds.substr(1);
  return (cuda::Version::parse(bounds) ? "torch==" : "torch ") + bounds;
}

void add_strings_under(const toml::node& value, const std::string& key, int depth, Strings& found) {
  if (key == "torch" && !value.is_array()) {
    found.push_back(as_requirement_of_torch(value));
  } else if (const auto* table = value.as_table(); table != nullptr && depth > 0) {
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

  } else if (key != "description" && key != "keywords" && key != "text") {
    found.push_back(text);
  }
}

// uv's sources and Poetry's dependencies give torch an index of its own, by its name. Nothing if
// they do not.
std::optional<TorchLines> lines_of_torchs_own_index(const toml::table& file,
                                                    const Installation& installation) {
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
  const bool is_chosen = std::ranges::any_of(sources, is_asked_for);
  if (is_chosen) std::erase_if(sources, std::not_fn(is_asked_for));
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
  return lines.empty() && !is_chosen ? std::nullopt : std::optional(lines);
}

// uv takes these in place of every other requirement of torch.
Strings overrides_of_torch(const toml::table& file, const Installation& installation) {
  Strings overrides;
  for (const auto& [text, line] : strings_in(file["tool"]["uv"]["override-dependencies"])) {
    const auto marker = contains(text, ";") ? text.substr(text.find(';') + 1) : "";
    if (is_torch(text) && evaluate_marker(marker, installation) != false) overrides.push_back(text);
  }
  return overrides;
}

// The extras and the groups, by their names.
std::multimap<std::string, Strings> take_out_groups(toml::table& file, const Path& folder) {
  std::multimap<std::string, Strings> groups;
  const auto add_group = [&](std::string_view name, const std::vector<TomlString>& requirements) {
    auto& texts = groups.emplace(name, Strings())->second;
    for (const auto& [text, line] : requirements) texts.push_back(text);
  };
  const auto& whole = file;
  for (const auto table : {whole["project"]["optional-dependencies"], whole["dependency-groups"]}) {
    for (const auto& [name, list] : table_at(table)) add_group(name, strings_in(TomlView(list)));
  }
  for (const auto& [name, extra] : extras_in_named_files(file, folder)) add_group(name, extra);
  file.erase("dependency-groups");
  if (auto* project = file["project"].as_table()) project->erase("optional-dependencies");
  return groups;
}

// All the lines hold at once, but for those whose marker may be false.
class RequirementsReader {
 public:
  explicit RequirementsReader(const Installation& installation) : installation_(installation) {}

  bool has_torch() const { return has_torch_; }

  void read(const std::string& line) {
    const auto text = lower_case(trim(line));
    if (text.starts_with('-')) {
      read_option(text);
      return;
    }
    const auto mark = std::min(text.find(';'), text.size());
    const auto marker = std::string(trim(line).substr(std::min(mark + 1, text.size())));
    const auto name = package_name_in(text);
    if (!name.starts_with("torch") && !is_the_runtime(name)) return;
    const auto holds = evaluate_marker(marker.substr(0, marker.find(" --")), installation_);
    if (holds == false) return;
    const auto version = newest_allowed_by(text.substr(0, mark));
    if (version && is_the_runtime(name)) of_runtime_.insert(version->line());
    if (name.starts_with("torch"))
      add(of_marks_,
          std::max({line_after(text, "+cu"), line_after(text, "%2bcu"), line_of_index(text)}));
    if (name != "torch") return;
    has_torch_ = true;
    is_without_cuda_ |= contains(text, "+cpu") || contains(text, "+rocm");
    if (!version) return;
    if (holds != true)
      possible_.insert(*version);
    else
      (contains(text.substr(0, mark), "==") ? pinned_ : bounds_).insert(*version);
  }

  // By the weightiest sign that there is.
  TorchLines lines() const {
    if (!of_marks_.empty()) return of_marks_;
    if (has_torch_ && !of_runtime_.empty()) return of_runtime_;
    auto lines = of_indexes_;
    for (const auto& line : of_extra_indexes_) {
      if (pinned_.empty() || cuda::has_torch_build(*pinned_.begin(), line)) lines.insert(line);
    }
    if (!lines.empty() || is_without_cuda_ || installation_.is_windows) return lines;
    auto releases = pinned_.empty() ? possible_ : pinned_;
    if (pinned_.empty() && !bounds_.empty()) releases.insert(*bounds_.begin());
    for (const auto& release : releases) add(lines, cuda::line_of_plain_torch(release));
    return lines;
  }

 private:
  void read_option(const std::string& text) {
    is_without_cuda_ |= is_index_without_cuda(text);
    // FlashInfer's index is laid out as torch's, and has no torch.
    if (contains(text, "flashinfer")) return;
    add(text.starts_with("--extra-index-url") ? of_extra_indexes_ : of_indexes_,
        line_of_index(text));
  }

  const Installation& installation_;
  TorchLines of_marks_;
  TorchLines of_runtime_;
  TorchLines of_indexes_;
  TorchLines of_extra_indexes_;
  // Releases of torch: the very one, the newest allowed, or either under a marker that is open.
  std::set<cuda::Version> pinned_;
  std::set<cuda::Version> bounds_;
  std::set<cuda::Version> possible_;
  bool has_torch_ = false;
  bool is_without_cuda_ = false;
};

}  // namespace

TorchLines torchs_cuda_in_lock(std::string_view text, const Installation& installation) {
  const auto lock = try_parse_toml(packages_worth_parsing(text)).value_or(toml::table());
  return LockReader(lock, installation).run();
}

TorchLines torchs_cuda_in_pyproject(std::string_view text, const Installation& installation,
                                    const Path& folder) {
  auto file = try_parse_toml(text).value_or(toml::table());
  const bool is_pip = installation.installer == Installer::pip;
  if (auto* tool = file["tool"].as_table(); tool != nullptr && is_pip) tool->erase("uv");
  if (auto lines = lines_of_torchs_own_index(file, installation)) return *lines;

  auto groups = take_out_groups(file, folder);
  if (contains(installation.extras, "--no-dev")) groups.erase("dev");
  // Each installer has tables of its own for requirements and indexes, so every string counts.
  Strings lines;
  add_strings_under(file, "", limits::document_nesting, lines);
  if (!is_pip && !folder.text().empty())
    add_strings_under(try_parse_toml(read_source(folder / "uv.toml")).value_or(toml::table()), "",
                      limits::document_nesting, lines);
  for (auto& [requirement, line] : requirements_in_named_files(file, folder))
    lines.push_back(std::move(requirement));
  auto taken = installation.extras;
  for (const auto& [name, line] : strings_in(std::as_const(file)["tool"]["uv"]["default-groups"]))
    taken.push_back(name);
  for (const auto& [name, requirements] : groups) {
    if (contains(taken, name) || (name == "dev" && installation.installer == Installer::uv))
      lines.insert(lines.end(), requirements.begin(), requirements.end());
  }
  if (auto overrides = overrides_of_torch(file, installation); !overrides.empty()) {
    std::erase_if(lines, is_torch);
    std::ranges::move(overrides, std::back_inserter(lines));
  }
  auto found = torchs_cuda_in_requirements(lines, installation);
  if (!found.empty() || (installation.installer != Installer::unknown && taken.empty()))
    return found;
  // Any group may be meant: no command tells, or one that is taken may stand for others.
  for (auto [name, requirements] : groups) {
    requirements.insert(requirements.end(), lines.begin(), lines.end());
    found.merge(torchs_cuda_in_requirements(requirements, installation));
  }
  return found;
}

TorchLines torchs_cuda_in_requirements(const Strings& lines, const Installation& installation) {
  RequirementsReader reader(installation);
  for (const auto& line : lines) reader.read(line);
  for (const auto& option : reader.has_torch() ? installation.index_options : Strings())
    reader.read(option);
  return reader.lines();
}

bool pins_torch(const Strings& requirements) {
  return std::ranges::any_of(requirements, [](const std::string& line) {
    return is_torch(line) && contains(line.substr(0, line.find(';')), "==");
  });
}

bool is_index_without_cuda(const std::string& option) {
  return contains(option, "/whl/cpu") || contains(option, "/whl/rocm") ||
         (option.starts_with("--torch-backend") && option.ends_with("cpu"));
}

bool lock_has_torch(std::string_view text) {
  return contains(replace_all(packages_worth_parsing(text), " ", ""), "\nname=\"torch\"");
}

}  // namespace minictk::detect
