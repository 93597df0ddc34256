#include "minictk/cuda/architectures.hpp"
#include "minictk/cuda/provides.hpp"
#include "minictk/detect/mentions.hpp"

namespace minictk::detect {

std::vector<ToolchainMention> toolchain_in(std::string_view code, std::size_t line,
                                           bool lists_architectures) {
  using Kind = ToolchainMention::Kind;
  // The variable of the exports then wins, or a search goes on elsewhere.
  const bool is_only_a_fallback = contains(code, "?=") || contains(code, "CUDA_HOME\"") ||
                                  contains(code, "CUDA_HOME'") || contains(code, "CUDA_PATH\"") ||
                                  contains(code, "CUDA_PATH'") || contains(code, "ENV") ||
                                  contains(code, "PATHS") || contains(code, "HINTS");
  std::vector<ToolchainMention> mentions;
  std::string previous;
  for (const auto& word : split(code, " \t\r\"'`,;()[]{}=\\")) {
    const bool is_spelt_out = word.starts_with("sm_") || word.starts_with("compute_");
    if ((is_spelt_out || lists_architectures) && cuda::Architecture::parse(word))
      mentions.push_back({Kind::architecture, word, line});
    const bool follows_option = previous == "-arch" || previous == "--gpu-architecture";
    if (word == "native" && (lists_architectures || follows_option))
      mentions.push_back({Kind::native_architecture, word, line});
    // The exports make up for a wrong -I or -L, but not for a program's or a file's path.
    const auto root = word.starts_with('-') ? "" : cuda::usual_root_in(word);
    if (!root.empty() && !is_only_a_fallback) mentions.push_back({Kind::fixed_root, root, line});
    previous = word;
  }
  return mentions;
}

std::string root_variable_in(std::string_view code) {
  const auto sign = code.find("?=");
  if (sign == std::string_view::npos) return "";
  std::string name(trim(code.substr(0, sign)));
  const auto value = split(code.substr(sign + 2), " \t\r\"");
  if (value.size() != 1) return "";
  const auto root = cuda::usual_root_in(value.front());
  const bool is_root = !root.empty() && (value.front() == root || value.front() == root + "/");
  // A cloned project may not have any other variable set.
  const bool is_about_cuda =
      name.starts_with("CUDA") &&
      name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == std::string::npos;
  const bool is_exported =
      contains({"CUDA_HOME", "CUDA_LIBRARY_PATH", "CUDA_PATH", "CUDA_ROOT"}, name);
  return is_root && is_about_cuda && !is_exported ? name : "";
}

}  // namespace minictk::detect
