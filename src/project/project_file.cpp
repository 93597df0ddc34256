#include "minictk/project/project_file.hpp"

#define TOML_HEADER_ONLY 1
#define TOML_ENABLE_FORMATTERS 0
#define TOML_MAX_NESTED_VALUES 32
#include <fmt/format.h>
// toml++ assumes things of a key that a malformed file makes false, and only then reports it.
#define TOML_ASSERT(condition) static_cast<void>(0)
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

#include <algorithm>

#include "minictk/cuda/names.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::project {
namespace {

// toml++ limits the nesting of values, but recurses once for every dot in a key.
constexpr std::ptrdiff_t most_dots_a_line = 256;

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

  void read_value(std::string& text, const toml::node& value, const std::string& key) {
    if (key == "cuda")
      text = release_of(value);
    else
      for_each_word(value, key, [&](const std::string& word) { text = word; });
  }

  void read_value(Strings& names, const toml::node& value, const std::string& key) {
    for_each_word(value, key, [&](const std::string& name) {
      names.push_back(name);
      project_.places.emplace_back(name, place());
    });
  }

  void read_key(const std::string& spelt, const toml::node& value) {
    const auto key = replace_all(spelt, "_", "-");
    const auto option = std::ranges::find(spec_options(), key, &SpecOption::name);
    if (option != spec_options().end()) {
      std::visit([&](auto member) { read_value(project_.spec.*member, value, key); },
                 option->field);
      // Now, while its line is known.
      std::ignore = project_.spec.normalized();
    } else if (key == "prefix") {
      project_.prefix = text_of(value, key);
    } else if (key == "platforms") {
      for_each_word(value, key, [&](const std::string& name) {
        project_.platforms.push_back(cuda::Platform::parse(name));
      });
    } else {
      auto known = spec_option_names();
      known.insert(known.end(), {"platforms", "prefix"});
      throw mistake(unknown_key(spelt, known));
    }
  }

  const std::string& origin_;
  std::uint32_t line_ = 1;
  ProjectFile project_;
};

}  // namespace

ProjectFile ProjectFile::parse(std::string_view text, const std::string& origin) {
  const auto is_too_deep = [](const std::string& line) {
    return std::ranges::count(line, '.') > most_dots_a_line;
  };
  if (text.size() > most_project_bytes || std::ranges::any_of(split(text, "\n"), is_too_deep)) {
    throw mistake(origin + " is past the limit of 64 KiB, or of 256 dots in a line",
                  "a project file needs only a few lines");
  }
  try {
    return Reader(origin).read(toml::parse(text));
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
