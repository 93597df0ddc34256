#pragma once

#include <map>
#include <vector>

#include "minictk/base/subset.hpp"
#include "minictk/cuda/nvcc.hpp"
#include "minictk/cuda/platform.hpp"
#include "minictk/cuda/tree.hpp"
#include "minictk/os/process.hpp"

namespace minictk::toolkit {

// One variable.
struct Export {
  std::string name;
  std::string value;
  // For a search path or a list of flags: the toolkit's part, with which `value` begins.
  Strings prepended = {};
  bool is_list_of_flags = false;
  // On another machine, a value that is set there stays.
  bool is_default = false;
  // Otherwise an empty value unsets it.
  bool stays_if_empty = false;

  bool unsets() const { return value.empty() && !stays_if_empty; }
};

using Exports = std::vector<Export>;

struct Activation {
  Path root;
  cuda::Version cuda;
  cuda::Platform platform;
  Subset subset = Subset::all;
  bool ld_library_path = true;
  // Whole paths of wheels or of a program's own libraries, which the loader is to try before the
  // toolkit's.
  Strings own_library_folders = {};
  // The driver's, for the loader.
  bool stubs = false;
  // lib/ has some that minictk did not put there, and so did not link where nvcc looks.
  bool has_users_libraries = false;
  // Named to nvcc and CMake, where the default compiler will not do.
  std::optional<Path> host_compiler = {};
  // Then it is only passed on to nvcc, and never taken back.
  bool is_users_compiler = false;
  // The user's variables whose compiler is taken out first, since --compiler asks for another.
  Strings overruled_compilers = {};
  // nvcc takes it whatever the build passes.
  std::optional<Path> forced_compiler = {};
  // Before the toolkit's own, for PATH and for LIBRARY_PATH.
  Strings tool_folders = {};
  Strings libstdcxx_folders = {};
  // Has a newer libcuda than the machine's.
  std::optional<Path> driver = {};
  // Otherwise JAX would take the root for one that has ptxas.
  bool is_named_to_xla = true;
  // Otherwise a package would seek nvcc there, and not in the user's own toolkit.
  bool is_home = true;
  // Such as CC. Each is set only if the user has not set it.
  std::map<std::string, std::string> defaults = {};

  // These replace the user's values: the architectures, and paths that led to another toolkit.
  std::map<std::string, std::string> overrides = {};
  // By the list that they leave.
  std::map<std::string, Strings> left_out = {};
  // Has include/ and lib/, which come right after the toolkit's own.
  std::optional<Path> guards = {};
  // And these come after those.
  Strings later_headers = {};
  // Another CUDA lies where a -L or CMake may lead, so the toolkit is named to both first.
  bool is_crowded = false;
  // The library that has an on-demand toolkit's own arrive.
  std::optional<Path> hook = {};
  // Then only the loader's folders are exported: a tool that took this root for a toolkit would
  // fail.
  bool is_empty = false;

  static Activation of(const Path& root, const cuda::Tree& tree) {
    return {.root = root,
            .cuda = tree.version,
            .platform = tree.platform,
            .subset = tree.subset,
            .ld_library_path = !tree.is_beside_torch,
            .is_empty = tree.kind == cuda::TreeKind::empty};
  }
};

// The variable that names the root of the active toolkit.
inline constexpr auto active_root = "MINICTK_ACTIVE_ROOT";

// Takes out what an earlier activation put into `current`, so that it can be applied twice.
Exports exports_for(const Activation& activation, const os::Variables& current);
// Takes the active toolkit out of `current`.
Exports exports_to_leave(const os::Variables& current);
os::Variables with_exports(const Exports& exports, os::Variables variables);
// As they were before any activation.
os::Variables without_activation(const os::Variables& current);
// Those of `variables` that the exports put something in front of.
os::Variables lists_among(const os::Variables& variables);

// The host compiler that the user's own variables name.
cuda::NamedCompiler users_host_compiler(const os::Variables& own, const cuda::Version& cuda);

}  // namespace minictk::toolkit
