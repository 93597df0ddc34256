#include "minictk/project/project_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/overloaded.hpp"
#include "minictk/base/toml.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::project {
namespace {

Error mistake(const std::string& message, const std::string& hint = {}) {
  return {ErrorKind::request, message, hint};
}

std::string text_of(const toml::node& value, const std::string& key) {
  if (const auto* text = value.as_string()) return text->get();
  throw mistake(fmt::format("'{}' takes text in quotes", key));
}

std::string release_of(const toml::node& value) {
  if (value.is_floating_point())
    throw mistake("'cuda' is a number here, in which 12.10 and 12.1 are the same",
                  "put it in quotes: cuda = \"12.9\"");
  const auto* whole = value.as_integer();
  return whole != nullptr ? std::to_string(whole->get())
                          : std::string(trim(text_of(value, "cuda")));
}

std::string architectures_of(const toml::node& value) {
  if (const auto* whole = value.as_integer()) return std::to_string(whole->get());
  if (const auto* number = value.as_floating_point()) {
    const auto text = fmt::format("{}", number->get());
    return contains(text, ".") ? text : text + ".0";
  }
  const auto* array = value.as_array();
  if (array == nullptr) return text_of(value, "arch");
  Strings words;
  for (const auto& item : *array) words.push_back(architectures_of(item));
  return join(words, ",");
}

class Reader {
 public:
  explicit Reader(const std::string& origin) : origin_(origin) {}

  ProjectFile read(const toml::table& table) {
    for (const auto& [key, value] : table) {
      line_ = key.source().begin.line;
      try {
        read_key(std::string(key.str()), value);
      } catch (const Error& error) {
        throw mistake(fmt::format("{}: {}", place(), error.what()), error.hint());
      }
    }
    return project_;
  }

 private:
  std::string place() const { return fmt::format("{}:{}", origin_, line_); }

  void for_each_word(const toml::node& value, const std::string& key,
                     const std::function<void(const std::string&)>& use) {
    if (const auto* array = value.as_array()) {
      for (const auto& item : *array) for_each_word(item, key, use);
      return;
    }
    line_ = value.source().begin.line;
    for (const auto& word : cuda::parse_list(text_of(value, key))) use(word);
  }

  static void read_value(bool& flag, const toml::node& value, const std::string& key) {
    const auto* given = value.as_boolean();
    if (given == nullptr)
      throw mistake(fmt::format("'{}' takes true or false, without quotes", key));
    flag = given->get();
  }

  void read_option(const SpecOption::Parsed& member, const toml::node& value,
                   const std::string& key) {
    Strings words;
    if (key == "cuda")
      words = {release_of(value)};
    else if (key == "arch")
      words = {architectures_of(value)};
    else
      for_each_word(value, key, [&](const std::string& word) { words.push_back(word); });
    if (words.size() > 1)
      throw mistake(fmt::format("'{}' takes one name, not {}", key, in_quotes(join(words, ", "))),
                    "keep one of them, or leave out the line");
    if (!words.empty() && !trim(words.front()).empty()) member.read(project_.spec, words.front());
  }

  void read_value(Strings& names, const toml::node& value, const std::string& key) {
    for_each_word(value, key, [&](const std::string& name) {
      names.push_back(name);
      project_.places.emplace_back(name, place());
    });
  }

  // Unlike a list of names, each is taken whole.
  static void read_paths(Strings& paths, const toml::node& value, const std::string& key) {
    if (const auto* array = value.as_array()) {
      for (const auto& item : *array) read_paths(paths, item, key);
    } else if (const auto path = text_of(value, key); !trim(path).empty()) {
      paths.push_back(path);
    }
  }

  void read_key(const std::string& spelt, const toml::node& value) {
    const auto key = replace_all(spelt, "_", "-");
    const auto option = std::ranges::find(spec_options(), key, &SpecOption::name);
    const auto* subset = find_subset(key);
    if (option != spec_options().end()) {
      std::visit(
          Overloaded{[&](const SpecOption::Parsed& member) { read_option(member, value, key); },
                     [&](auto member) { read_value(project_.spec.*member, value, key); }},
          option->field);
      // Now, while its line is known.
      std::ignore = project_.spec.normalized();
    } else if (subset != nullptr) {
      read_value(project_.subsets[subset->subset], value, key);
    } else if (key == "prefix") {
      project_.prefix = text_of(value, key);
    } else if (key == "for") {
      read_paths(project_.programs, value, key);
    } else if (key == "platforms") {
      for_each_word(value, key, [&](const std::string& name) {
        project_.platforms.push_back(cuda::Platform::parse(name));
      });
    } else {
      auto known = spec_option_names();
      for (const auto& row : subset_rows) known.emplace_back(row.name);
      known.insert(known.end(), {"for", "platforms", "prefix"});
      throw mistake(unknown_key(spelt, known));
    }
  }

  const std::string& origin_;
  std::uint32_t line_ = 1;
  ProjectFile project_;
};

}  // namespace

ProjectFile ProjectFile::parse(std::string_view text, const std::string& origin) {
  if (text.size() > most_project_bytes)
    throw mistake(origin + " is past the limit of 64 KiB", "a project file needs only a few lines");
  try {
    return Reader(origin).read(parse_toml(text));
  } catch (const toml::parse_error& error) {
    throw mistake(fmt::format("{}:{}: {}", origin, error.source().begin.line, error.description()),
                  "it must be TOML, saved as UTF-8, with lines such as cuda = \"12.9\"");
  }
}

ProjectFile ProjectFile::read_beside(const Path& lock) {
  const auto path = project_file_beside(lock);
  const auto text = os::is_visible(path) ? os::read_file(path, most_project_bytes) : std::nullopt;
  return text ? parse(*text, os::native(path)) : ProjectFile();
}

Error ProjectFile::located(const Error& error) const {
  for (const auto& [name, place] : places) {
    if (contains(error.what(), in_quotes(name)))
      return {error.kind(), place + ": " + error.what(), error.hint()};
  }
  return error;
}

Path project_file_beside(const Path& lock) { return lock.parent() / project_name; }

Path find_lock_path(const Path& start) {
  for (auto folder = start;; folder = folder.parent()) {
    if (os::is_visible(folder / project_name) || os::is_visible(folder / lock_name))
      return folder / lock_name;
    if (folder.parent() == folder || folder_of(folder.text()).ends_with('/'))
      return start / lock_name;
  }
}

}  // namespace minictk::project
