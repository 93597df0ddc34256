#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "minictk/base/path.hpp"
#include "minictk/base/text.hpp"
#include "minictk/cuda/version.hpp"

namespace minictk::detect {

// What one file's text says of CUDA, outside its comments and its prose.
struct Mention {
  // A component, a product, or "torch".
  std::string stem;
  std::size_t line = 0;
  bool is_conditional = false;
  // As it is included, if it is a header.
  std::string header = {};
  // As it is given to dlopen.
  std::string soname = {};
  // As a build file writes it, if it is a static library.
  std::string static_library = {};
  // Only torch's own headers or CMake files bring it in.
  bool is_for_torch = false;
  // The file itself says that it is not built by default, as for a Cargo feature that is off.
  bool is_off = false;
  // It comes from a list of Python packages.
  bool is_requirement = false;
  // It is the use of a name that a later release lacks, or with `is_off` its definition.
  std::string removed_name = {};
  // The CMake variables that must be on for it.
  Strings options = {};
};
using Mentions = std::vector<Mention>;

// What a build file says of the toolchain, under no condition.
struct ToolchainMention {
  enum class Kind : std::uint8_t {
    architecture,
    native_architecture,
    fixed_root,
    any_root,
    native_for_cmake
  };

  Kind kind = Kind::architecture;
  // "compute_61" or "/usr/local/cuda". Empty for `any_root`, a line that names a usual root in any
  // way.
  std::string text;
  std::size_t line = 0;
};

// A folder that CMake builds only if these variables are on.
struct Subfolder {
  std::string path;
  Strings options = {};
};

// A variable that CMake switches on only if these others are on.
struct DerivedOption {
  std::string name;
  Strings options = {};
};

struct FileMentions {
  Mentions components = {};
  std::vector<ToolchainMention> toolchain = {};
  // Of CMake: whether each option may be on, though the user does not ask for it.
  std::map<std::string, bool> options = {};
  // Those that are on unless the user or a file says otherwise.
  std::set<std::string> options_on = {};
  // The variables that it sets or unsets.
  std::set<std::string> assigned = {};
  std::vector<DerivedOption> derived_options = {};
  std::vector<Subfolder> subfolders = {};
  // The files that CMake goes on to read under no condition, from its current source folder. One
  // that begins with a slash is from the top.
  Strings always_read = {};
  // The products whose library is a target of this file.
  Mentions built_products = {};
  // The CUDA major that a package is built for, as with cupy-cuda12x.
  std::optional<unsigned> cuda_major = {};
  // What cmake_minimum_required gives: its first version, and the one whose policies hold.
  std::optional<cuda::Version> least_cmake = {};
  std::optional<cuda::Version> cmake_policies = {};
  // It could not be parsed, so nothing is known of it.
  bool is_malformed = false;

  bool is_too_old_for_cmake_4() const {
    return cmake_policies && *cmake_policies < cuda::Version::of({3, 5});
  }
};

// What the command tells its build tool, by name: -DX=ON, X=1 or a feature, whose value is ON.
using Switches = std::map<std::string, std::string>;

enum class Language : std::uint8_t {
  c,
  go,
  cmake,
  make,
  autoconf,
  meson,
  python,
  bazel,
  lua,
  rust_or_zig,
  cargo,
  pyproject,
  requirements,
};
// "nccl" for nccl.h.in, from which only that product's own build makes its header. Otherwise empty.
std::string product_of_template(std::string_view name);
// Nothing for a file that is no source and no build file.
std::optional<Language> language_of(std::string_view name);

Mentions mentions_in_source(std::string_view text);
// A list of requirements may include other files, from its `folder`.
FileMentions mentions_in_build_file(std::string_view text, Language language,
                                    const Switches& given = {}, const Path& folder = {});
// The libraries and architectures among the words of one step of the command.
FileMentions mentions_in_command(const Strings& words);
// Of one line of code. With `lists_architectures`, a bare number is one.
std::vector<ToolchainMention> toolchain_in(std::string_view code, std::size_t line,
                                           bool lists_architectures);
}  // namespace minictk::detect
