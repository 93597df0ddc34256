#include "minictk/cli/project_file.hpp"

#define TOML_HEADER_ONLY 1
#define TOML_ENABLE_FORMATTERS 0
#define TOML_MAX_NESTED_VALUES 32
#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "minictk/cuda/names.hpp"

namespace minictk::cli {
namespace {

constexpr std::size_t most_bytes = 1U << 16U;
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
  auto text =
      whole != nullptr ? std::to_string(whole->get()) : std::string(trim(text_of(value, "cuda")));
  if (!text.empty() && lower_case(text) != "driver") cuda::WantedRelease::parse(text);
  return text;
}

bool flag_of(const toml::node& value, const std::string& key) {
  if (const auto* flag = value.as_boolean()) return flag->get();
  throw mistake(fmt::format("'{}' takes true or false, without quotes", key));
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

  void read_key(const std::string& spelt, const toml::node& value) {
    const auto key = replace_all(spelt, "_", "-");
    if (key == "cuda")
      project_.cuda = release_of(value);
    else if (key == "components" || key == "with") {
      for_each_word(value, key, [&](const std::string& name) {
        (key == "with" ? project_.with : project_.components).push_back(name);
        project_.places.emplace_back(name, place());
      });
    } else if (key == "platforms")
      for_each_word(value, key, [&](const std::string& name) {
        project_.platforms.push_back(cuda::Platform::parse(name));
      });
    else if (key == "target")
      for_each_word(value, key, [&](const std::string& name) {
        project_.target = cuda::Platform::parse(name);
      });
    else if (key == "slim")
      project_.slim = flag_of(value, key);
    else if (key == "no-deps")
      project_.no_deps = flag_of(value, key);
    else if (key == "skip-missing")
      project_.skip_missing = flag_of(value, key);
    else if (key == "no-patch-glibc")
      project_.no_patch_glibc = flag_of(value, key);
    else
      throw mistake(unknown_key(spelt, {"cuda", "components", "with", "platforms", "target", "slim",
                                        "no-deps", "skip-missing", "no-patch-glibc"}));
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
  if (text.size() > most_bytes || std::ranges::any_of(split(text, "\n"), is_too_deep)) {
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

}  // namespace minictk::cli
