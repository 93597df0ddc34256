#include "minictk/toolkit/rewrites.hpp"

#include <fmt/format.h>

#include <array>
#include <functional>
#include <set>

#include "minictk/base/limits.hpp"
#include "minictk/base/path.hpp"
#include "minictk/base/text.hpp"

namespace minictk::toolkit {
namespace {

struct Clash {
  std::string_view declarator;
  unsigned since_glibc_minor;
};

constexpr auto clashes = std::to_array<Clash>({
    {" sinpi(", 41},
    {" sinpif(", 41},
    {" cospi(", 41},
    {" cospif(", 41},
    {" rsqrt(", 42},
    {" rsqrtf(", 42},
});

// `change` gets each line without its ending.
std::string map_lines(std::string_view text,
                      const std::function<std::string(std::string_view)>& change) {
  std::string result;
  while (!text.empty()) {
    const auto line = text.substr(0, text.find('\n'));
    result += change(line);
    if (line.size() < text.size()) result += '\n';
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return result;
}

std::optional<unsigned> clash_in(std::string_view line) {
  const auto end = line.find(')');
  if (!line.starts_with("extern ") || end == std::string_view::npos ||
      trim(line.substr(end)) != ");")
    return std::nullopt;
  for (const auto& clash : clashes) {
    if (contains(line, clash.declarator)) return clash.since_glibc_minor;
  }
  return std::nullopt;
}

struct Imports {
  bool has_kept = false;
  bool has_missing = false;
};

Imports imports_in(std::string_view text, const std::set<std::string_view>& names) {
  Imports imports;
  for (const auto& word : split(text, " \t\r\n\"();")) {
    if (!word.starts_with("${") || !contains(word, "/")) continue;
    const bool is_static = word.ends_with(".a") || word.ends_with("_static.lib");
    const bool is_kept = names.contains(name_of(word));
    imports.has_missing |= is_static && !is_kept;
    imports.has_kept |= is_kept && !word.ends_with(".cmake");
  }
  return imports;
}

// CMake writes each target's files in paragraphs of their own.
std::string without_missing_imports(const std::string& text,
                                    const std::set<std::string_view>& names) {
  Strings paragraphs = split(replace_all(replace_all(text, "\r\n", "\n"), "\n\n", "\f"), "\f");
  std::erase_if(paragraphs,
                [&](const std::string& one) { return imports_in(one, names).has_missing; });
  return join(paragraphs, "\n\n") + "\n";
}

}  // namespace

std::string patch_math_header(std::string_view header) {
  return map_lines(header, [](std::string_view line) {
    const auto since = clash_in(line);
    if (!since) return std::string(line);
    return fmt::format(
        "#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= {}) /* minictk */\n{}) "
        "__THROW;\n#else\n{}\n#endif",
        *since, line.substr(0, line.find(')')), line);
  });
}

std::optional<unsigned> first_glibc_that_rejects(std::string_view header) {
  std::optional<unsigned> first;
  for (const auto& line : split(header, "\n")) {
    if (const auto since = clash_in(line)) first = std::min(*since, first.value_or(*since));
  }
  return first;
}

std::string make_pkg_config_movable(std::string_view text, std::string_view way_to_root) {
  return map_lines(text, [&](std::string_view line) {
    const bool sets_root = line.starts_with("cudaroot=") || line.starts_with("prefix=");
    return sets_root
               ? fmt::format("{}=${{pcfiledir}}/{}", line.substr(0, line.find('=')), way_to_root)
               : std::string(line);
  });
}

std::string pkg_config_for(std::string_view library, std::string_view version) {
  return fmt::format(R"(cudaroot=${{pcfiledir}}/../..
libdir=${{cudaroot}}/lib
includedir=${{cudaroot}}/include

Name: {0}
Description: NVIDIA's {0}
Version: {1}
Libs: -L${{libdir}} -l{0}
Cflags: -I${{includedir}}
)",
                     library, version);
}

std::string with_cccl_in_cflags(std::string_view text) {
  return map_lines(text, [](std::string_view line) {
    const bool needs_it =
        line.starts_with("Cflags:") && contains(line, "${includedir}") && !contains(line, "cccl");
    return needs_it ? std::string(trim(line)) + " -I${includedir}/cccl" : std::string(line);
  });
}

CMakePatches patch_cmake_exports(const Members& members,
                                 const std::function<std::string(const std::string&)>& read) {
  std::set<std::string_view> names;
  for (const auto& member : members) names.insert(name_of(member.path));
  CMakePatches patches;
  for (const auto& member : members) {
    const auto& path = member.path;
    if (!member.is_file() || !path.ends_with(".cmake") || member.size > limits::source_bytes)
      continue;
    const auto text = read(path);
    const auto imports = imports_in(text, names);
    if (!imports.has_missing) continue;
    const bool is_package = contains(lower_case(name_of(path)), "config.cmake");
    if (imports.has_kept || is_package) {
      patches[path] = without_missing_imports(text, names);
      continue;
    }
    patches[path] = "";
    // a-static-release.cmake gives the files of the targets that a-static.cmake makes.
    const auto maker = path.substr(0, path.rfind('-')) + ".cmake";
    if (contains(name_of(maker), "static")) patches[maker] = "";
  }
  return patches;
}

}  // namespace minictk::toolkit
