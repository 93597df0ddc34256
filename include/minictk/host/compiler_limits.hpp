#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "minictk/cuda/version.hpp"
#include "minictk/host/compiler.hpp"

namespace minictk::host {

// The compilers that a build can use. Nothing here does any I/O.
class CompilerLimits {
 public:
  // As the toolkit's own crt/host_config.h enforces them.
  static CompilerLimits of_nvcc(std::string_view host_config, const cuda::Version& cuda);
  // For a toolkit that is not at hand.
  static CompilerLimits expected_of(const cuda::Version& cuda);
  // `cpp_extension` is the text of that module of torch's; empty if torch is not installed yet.
  [[nodiscard]] CompilerLimits with_torch(std::string_view cpp_extension,
                                          const cuda::Version& cuda) const;

  bool are_for_torch() const { return are_for_torch_; }
  std::optional<unsigned> oldest(Compiler::Family family) const;
  std::optional<unsigned> newest(Compiler::Family family) const;
  // Why it will not do; empty if it will.
  std::string fault_of(const Compiler& compiler) const;
  // The same for one that is not here, such as "GCC 15".
  std::string fault_of(Compiler::Family family, unsigned version, const std::string& name) const;

 private:
  struct Bound {
    unsigned version = 0;
    // "this CUDA" or "torch".
    std::string_view imposed_by;
  };

  void allow_from(Compiler::Family family, unsigned version, std::string_view imposed_by);
  void allow_up_to(Compiler::Family family, std::optional<unsigned> version,
                   std::string_view imposed_by);

  std::map<Compiler::Family, Bound> oldest_;
  std::map<Compiler::Family, Bound> newest_;
  bool are_for_torch_ = false;
};

}  // namespace minictk::host
