#include "minictk/cuda/architectures.hpp"
#include "minictk/cuda/provides.hpp"
#include "minictk/detect/mentions.hpp"

namespace minictk::detect {

std::vector<ToolchainMention> toolchain_in(std::string_view code, std::size_t line,
                                           bool lists_architectures) {
  using Kind = ToolchainMention::Kind;
  // The variable of the exports then wins, or a search goes on elsewhere.
  const bool is_only_a_fallback =
      contains(code, "?=") || contains(code, "CUDA_HOME\"") || contains(code, "CUDA_HOME'") ||
      contains(code, "CUDA_PATH\"") || contains(code, "CUDA_PATH'") || contains(code, "ENV") ||
      contains(code, "PATHS") || contains(code, "HINTS") || contains(code, " CACHE ");
  // Elsewhere such a word may be an item of a menu, as in the call offer_arch(sm_30).
  const auto text = trim(code);
  const auto first_mark = text.find_first_of("( \t=");
  const bool is_call = first_mark != std::string_view::npos && text[first_mark] == '(';
  const bool is_for_nvcc =
      contains(replace_all(lower_case(text.substr(is_call ? first_mark : 0)), " architecture", ""),
               "arch") ||
      contains(code, "code=") || contains(code, "-code");
  std::vector<ToolchainMention> mentions;
  std::string previous;
  for (const auto& word : split(code, " \t\r\"'`,;()[]{}=\\")) {
    const bool is_spelt_out =
        is_for_nvcc && (word.starts_with("sm_") || word.starts_with("compute_"));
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

}  // namespace minictk::detect
