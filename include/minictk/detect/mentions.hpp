#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace minictk::detect {

// What one file's text says of CUDA, outside its comments and its prose.
struct Mention {
  // A component, a product, or "torch".
  std::string stem;
  std::size_t line = 0;
  bool is_conditional = false;
  // As it is included, if it is a header.
  std::string header = {};
  // As a build file writes it, if it is a static library.
  std::string static_library = {};
};
using Mentions = std::vector<Mention>;

// What a build file says of the toolchain, under no condition.
struct ToolchainMention {
  enum class Kind : std::uint8_t { architecture, native_architecture, fixed_root };

  Kind kind = Kind::architecture;
  // "compute_61", or "/usr/local/cuda".
  std::string text;
  std::size_t line = 0;
};

struct FileMentions {
  Mentions components = {};
  std::vector<ToolchainMention> toolchain = {};
};

enum class Language : std::uint8_t { c, cmake, make, meson, python, rust_or_zig };
// Nothing for a file that is no source and no build file.
std::optional<Language> language_of(std::string_view name);

Mentions mentions_in_source(std::string_view text);
FileMentions mentions_in_build_file(std::string_view text, Language language);
// Of one line of code. With `lists_architectures`, a bare number is one.
std::vector<ToolchainMention> toolchain_in(std::string_view code, std::size_t line,
                                           bool lists_architectures);

}  // namespace minictk::detect
