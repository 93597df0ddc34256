#pragma once

#include <optional>

#include "minictk/cuda/nvcc.hpp"
#include "minictk/os/process.hpp"
#include "minictk/store/cache.hpp"

namespace minictk::host {

struct Compiler {
  enum class Family : std::uint8_t { gcc, clang, msvc };

  Path path;
  Family family = Family::gcc;
  // The major version; for MSVC, _MSC_VER.
  unsigned version = 0;
  // The cl.exe of the plain Developer Prompt.
  bool is_for_x86 = false;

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
    // The user's choice, in a variable that this nvcc does not read.
    passed_on,
    // The default is too new.
    substitute,
    // There is no default, but there is one elsewhere.
    discovered,
  };

  Origin origin = Origin::none;
  Compiler compiler = {};
  // Why nvcc cannot use the default or the user's choice; empty if it can.
  std::string problem = {};
  std::string fix = {};

  bool is_usable() const { return origin == Origin::substitute || problem.empty(); }
};

// `named` is the compiler that the user has named, if any. The cache remembers each compiler's
// version, so that `env` starts no compiler.
HostCompiler choose_host_compiler(const Path& root, const cuda::NamedCompiler& named,
                                  const os::Variables& variables, const store::Cache& cache);

// Where it looks for headers and libraries by itself.
std::vector<Path> default_folders(const Compiler& compiler, const os::Variables& variables);

}  // namespace minictk::host
