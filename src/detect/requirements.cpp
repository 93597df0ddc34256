#include "minictk/detect/requirements.hpp"

#include <algorithm>
#include <set>

#include "minictk/detect/readers.hpp"
#include "minictk/detect/source_tree.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::detect {
namespace {

Strings expanded(const Strings& lines, const Path& folder, std::set<std::string>& seen) {
  constexpr std::size_t most_files = 50;
  Strings all;
  for (const auto& line : lines) {
    // pip takes -rbase.txt too.
    const auto words = split(line.starts_with("-r") ? "-r " + line.substr(2) : line, " \t\r=");
    if (words.size() != 2 || !contains({"-r", "-c", "--requirement", "--constraint"}, words[0])) {
      all.push_back(line);
      continue;
    }
    const auto file = os::absolute(is_absolute(words[1]) ? words[1] : (folder / words[1]).text());
    if (seen.size() == most_files || !seen.insert(file.text()).second) continue;
    const auto text = replace_all(replace_all(read_source(file), "\\\r\n", " "), "\\\n", " ");
    std::ranges::move(expanded(code_lines(text, Language::requirements), file.parent(), seen),
                      std::back_inserter(all));
  }
  return all;
}

std::vector<TomlString> requirements_in_files(TomlView table, const Path& folder) {
  const auto named = table["file"];
  auto files = strings_in(named);
  if (const auto* one = named.as_string()) files.push_back({one->get(), one->source().begin.line});

  std::vector<TomlString> requirements;
  for (const auto& [file, line] : files) {
    for (auto& text : with_included_files({"-r " + file}, folder))
      requirements.push_back({std::move(text), line});
  }
  return requirements;
}

}  // namespace

Strings with_included_files(const Strings& lines, const Path& folder) {
  std::set<std::string> seen;
  return expanded(lines, folder, seen);
}

std::vector<TomlString> requirements_in_named_files(const toml::table& project,
                                                    const Path& folder) {
  return requirements_in_files(project["tool"]["setuptools"]["dynamic"]["dependencies"], folder);
}

std::map<std::string, std::vector<TomlString>> extras_in_named_files(const toml::table& project,
                                                                     const Path& folder) {
  std::map<std::string, std::vector<TomlString>> extras;
  for (const auto& [name, files] :
       table_at(project["tool"]["setuptools"]["dynamic"]["optional-dependencies"]))
    extras.emplace(name.str(), requirements_in_files(TomlView(files), folder));
  return extras;
}

Strings as_requirements(const Strings& command) {
  const bool syncs_files = contains(command, "pip") && contains(command, "sync");
  const bool installs =
      syncs_files || std::ranges::any_of(command, [](const std::string& word) {
        return contains({"install", "add", "wheel", "--with", "--with-requirements"}, word);
      });
  Strings lines;
  for (const auto& word : installs ? command : Strings()) {
    const bool is_value =
        !lines.empty() &&
        contains({"-r", "-c", "-i", "-f", "--constraint", "--index-url", "--extra-index-url",
                  "--index", "--default-index", "--find-links", "--torch-backend"},
                 lines.back());
    if (is_value)
      lines.back() += " " + word;
    else if (word == "--requirement" || word == "--with-requirements")
      lines.emplace_back("-r");
    else
      lines.push_back(
          syncs_files && (word.ends_with(".txt") || word.ends_with(".toml")) ? "-r " + word : word);
  }
  return lines;
}

FileMentions mentions_in_requirements(const Strings& lines, const Path& folder) {
  const Switches none;
  Collector found(none);
  std::set<std::string> seen;
  for (const auto& line : lines) {
    found.next_line();
    // A constraint installs nothing.
    const bool is_constraint =
        trim(line).starts_with("-c") || trim(line).starts_with("--constraint");
    for (const auto& requirement : is_constraint ? Strings() : expanded({line}, folder, seen))
      take_requirement(requirement, false, found);
  }
  return std::move(found.found());
}

bool is_python_lock(const std::string& name) {
  return name == "uv.lock" || (name.starts_with("pylock.") && name.ends_with(".toml"));
}

}  // namespace minictk::detect
