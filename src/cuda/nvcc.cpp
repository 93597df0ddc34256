#include "minictk/cuda/nvcc.hpp"

#include <vector>

#include "minictk/base/text.hpp"

namespace minictk::cuda {
namespace {

struct Word {
  // Without its quotes.
  std::string text = {};
  // With them, and with what separates it from the next.
  std::string as_written = {};

  bool is_ccbin() const { return text == "-ccbin" || text == "--compiler-bindir"; }
};

std::vector<Word> words_of_flags(std::string_view flags) {
  std::vector<Word> words(1);
  char quote = 0;
  bool has_ended = false;
  for (const char c : flags) {
    const bool separates = quote == 0 && (c == ' ' || c == '\t' || c == '=');
    if (has_ended && !separates) words.emplace_back();
    has_ended = separates && !words.back().text.empty();
    words.back().as_written += c;
    if (quote == 0 && (c == '"' || c == '\''))
      quote = c;
    else if (quote != 0 && c == quote)
      quote = 0;
    else if (!separates)
      words.back().text += c;
  }
  return words;
}

}  // namespace

std::string ccbin_in(std::string_view flags) {
  const auto words = words_of_flags(flags);
  std::string program;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i - 1].is_ccbin()) program = words[i].text;
  }
  return program;
}

std::string without_ccbin(std::string_view flags) {
  std::string rest;
  bool follows_ccbin = false;
  for (const auto& word : words_of_flags(flags)) {
    if (!follows_ccbin && !word.is_ccbin()) rest += word.as_written;
    follows_ccbin = word.is_ccbin();
  }
  return std::string(trim(rest));
}

}  // namespace minictk::cuda
