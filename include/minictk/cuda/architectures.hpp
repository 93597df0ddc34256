#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "minictk/base/text.hpp"
#include "minictk/cuda/version.hpp"

namespace minictk::cuda {

// A GPU architecture that code is built for.
struct Architecture {
  // 90 for sm_90.
  unsigned number = 0;
  // "a" or "f", for code that only this GPU or its family runs.
  std::string suffix = {};
  // Neither is set if the user left it to each tool's habit.
  bool only_code = false;
  bool only_ptx = false;
  // As torch's +PTX.
  bool wants_ptx = false;

  // Any spelling of nvcc's, CMake's or torch's: 86, sm_90a, compute_80, 80-real, 8.6+PTX.
  static std::optional<Architecture> parse(std::string_view word);
  // "sm_90a".
  std::string name() const;
  bool operator==(const Architecture&) const = default;
};

using Architectures = std::vector<Architecture>;

// What --arch says.
struct ArchitectureList {
  enum class Word : std::uint8_t { none, native, all, all_major };

  Architectures named = {};
  Word word = Word::none;
  // As the user wrote it.
  std::string spelling = {};

  // Throws for a word that is no architecture.
  static ArchitectureList parse(std::string_view text);
  // The same for another tool's variable, in which such a word is passed over.
  static ArchitectureList parse_leniently(std::string_view text);
  // With `all` and `all-major` spelt out for that release.
  Architectures in(const Version& release) const;
  bool is_empty() const { return named.empty() && word == Word::none; }
  bool operator==(const ArchitectureList&) const = default;
};

// The CUDA lines that compile for something. Either end may be open.
struct Lines {
  std::optional<Version> oldest = {};
  std::optional<Version> newest = {};

  bool has(const Version& release) const;
  bool is_empty() const;
  [[nodiscard]] Lines shared_with(const Lines& other) const;
  // "CUDA 12.8 to 12.9".
  std::string text() const;
  // A value of --cuda that lies within them.
  std::string example() const;
};

Lines lines_for(const Architecture& architecture);

// CUDAARCHS, TORCH_CUDA_ARCH_LIST and CUDA_COMPUTE_CAP, each in its tool's syntax.
std::vector<std::pair<std::string, std::string>> variables_for(const Architectures& architectures);
inline constexpr std::array architecture_variables = {"CUDAARCHS", "TORCH_CUDA_ARCH_LIST",
                                                      "CUDA_COMPUTE_CAP"};
// For a build that would ask a GPU, where there is none: Ampere and everything later.
Architectures default_architectures(const Version& release);

}  // namespace minictk::cuda
