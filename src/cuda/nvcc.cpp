#include "minictk/cuda/nvcc.hpp"

#include "minictk/base/text.hpp"

namespace minictk::cuda {

std::string ccbin_in(std::string_view flags) {
  Strings words{""};
  char quote = 0;
  for (const char c : flags) {
    if (quote == 0 && (c == '"' || c == '\''))
      quote = c;
    else if (quote != 0 && c == quote)
      quote = 0;
    else if (quote != 0 || (c != ' ' && c != '\t' && c != '='))
      words.back() += c;
    else if (!words.back().empty())
      words.emplace_back();
  }
  std::string program;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i - 1] == "-ccbin" || words[i - 1] == "--compiler-bindir") program = words[i];
  }
  return program;
}

}  // namespace minictk::cuda
