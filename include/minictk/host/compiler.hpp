#pragma once

#include <optional>

#include "minictk/os/process.hpp"
#include "minictk/store/cache.hpp"

namespace minictk::host {

struct Compiler {
  enum class Family : std::uint8_t { gcc, clang, msvc };

  Path path;
  Family family = Family::gcc;
  // The major version; for MSVC, _MSC_VER.
  unsigned version = 0;

  std::string description() const;
};

// The newest compilers that nvcc accepts, as the toolkit's own crt/host_config.h enforces them.
struct CompilerLimits {
  std::optional<unsigned> gcc;
  std::optional<unsigned> clang;
  std::optional<unsigned> msvc;

  static CompilerLimits parse(std::string_view host_config);
  std::optional<unsigned> newest(Compiler::Family family) const;
  bool allow(const Compiler& compiler) const {
    return compiler.version <= newest(compiler.family).value_or(compiler.version);
  }
};

struct HostCompiler {
  enum class Origin : std::uint8_t {
    none,
    nvcc_default,
    users_choice,
    // The default is too new.
    substitute,
    // MSVC is installed, but not on PATH.
    discovered,
  };

  Origin origin = Origin::none;
  Compiler compiler = {};
  // Why nvcc cannot use the default or the user's choice; empty if it can.
  std::string problem = {};
  std::string fix = {};

  bool is_usable() const { return origin == Origin::substitute || problem.empty(); }
};

// `chosen` is the compiler that the user has named, if any. The cache remembers each compiler's
// version, so that `env` starts no program.
HostCompiler choose_host_compiler(const Path& root, const std::string& chosen,
                                  const os::Variables& variables, const store::Cache& cache,
                                  bool ask_visual_studio);

}  // namespace minictk::host
