#include "minictk/toolkit/rewrites.hpp"

#include <fmt/format.h>

#include <array>
#include <functional>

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

}  // namespace

std::string mend_math_header(std::string_view header) {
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

}  // namespace minictk::toolkit
