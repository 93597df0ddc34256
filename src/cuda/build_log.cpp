#include "minictk/cuda/build_log.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "minictk/cuda/files.hpp"
#include "minictk/cuda/outsiders.hpp"
#include "minictk/cuda/provides.hpp"
#include "minictk/cuda/removed.hpp"

namespace minictk::cuda {
namespace {

// No message is longer. A command that a build echoes may be.
constexpr std::size_t longest_line = 8192;
constexpr std::size_t most_findings = 1000;

// MSVC's codes are the same in every language.
constexpr std::array lack_phrases = {"no such file",   "not found", "notfound",   "cannot find",
                                     "cannot open",    "could not", "can't find", "unable to find",
                                     "unable to load", "c1083",     "lnk1104",    "lnk1181"};

// With ASCII's marks for those of other languages, and without colours.
std::string plain_line(const std::string& line) {
  std::string plain;
  // Colours end in "m" or "K", which would stick to the next word.
  for (const auto& piece : split(" " + line, "\x1b"))
    plain += piece.starts_with('[') ? piece.substr(piece.find_first_of("mK") + 1) : piece;
  for (const auto* mark :
       {"\u2018", "\u2019", "\u201c", "\u201d", "\u201e", "\u00ab", "\u00bb", "\u00a0", "\u3002"})
    plain = replace_all(plain, mark, " ");
  return replace_all(replace_all(plain + " ", "\uff1a", ": "), " : ", ": ");
}

// In any language, a compiler, a shell and the loader put the name between two colons, and the
// linker names a library as -lNAME.
bool has_the_shape_of_a_lack(const std::string& line, const std::string& word) {
  if (word.starts_with("-l")) return contains(line, "ld: ") || contains(line, "ld.bfd: ");
  return contains(line, ": " + word + ": ");
}

// As in "Could NOT find CUDNN", and not in "Could not create cudnn handle".
bool is_missed_as_a_package(const std::string& lowered_line, const std::string& word) {
  const auto name = lower_case(word);
  if (name == "cuda" || !owner_of_library(name)) return false;
  const auto bare = join(split(lowered_line, " \t'\"`,:"), " ");
  return contains(bare, "find " + name) || contains(bare, "package " + name) ||
         contains(bare, name + " not found");
}

Strings names_missed_in(const std::string& line) {
  const auto lowered = lower_case(line);
  const bool tells = std::ranges::any_of(
      lack_phrases, [&](const char* phrase) { return contains(lowered, phrase); });
  if (!tells && !contains(line, ": ") && !contains(line, "CUDA")) return {};

  Strings names;
  const auto words = split(replace_all(replace_all(line, ": ", " "), ". ", " "), " \t'\"`,()<>!");
  for (const auto& word : words) {
    // CMake gives the name a line of its own.
    const bool is_cmakes = word.starts_with("CUDA::") || word.starts_with("CUDA_");
    const bool is_first = word == words.front();
    if (!tells && !(is_cmakes && is_first) && !has_the_shape_of_a_lack(line, word)) continue;
    // A tool at the start of a line is the one that complains, and "cuda" is only a word.
    const bool is_file = is_cmakes || word.find_first_of("./-\\") != std::string::npos;
    const bool is_package = tells && is_missed_as_a_package(lowered, word);
    if (is_file || is_package || (!is_first && owner_of_tool(word))) names.push_back(word);
  }
  return names;
}

template <class List, class Item>
void add_once(List& list, const Item& item) {
  if (list.size() < most_findings && std::ranges::count(list, item) == 0) list.push_back(item);
}

}  // namespace

void BuildLog::read(std::string_view bytes) {
  // PowerShell saves a log as UTF-16.
  for (const char c : take_utf8(undecoded_.append(bytes))) {
    if (c == '\n' || c == '\r')
      finish();
    else if (line_.size() < longest_line)
      line_ += c;
  }
}

void BuildLog::finish() {
  if (line_.empty()) return;
  const auto line = plain_line(std::exchange(line_, ""));
  if (const auto advice = advice_on_refusal(line)) add_once(advice_, *advice);
  for (const auto& name : names_missed_in(line)) {
    // No component helps a build that looks for it there.
    if (const auto root = usual_root_in(name); !root.empty())
      add_once(advice_, advice_on_fixed_root(root, "the build"));
    else if (!last_line_with(name) &&
             (provider_of(name) || belongs_to_the_driver(name) || find_outsider(name) != nullptr))
      add_once(missing_, name);
  }
}

}  // namespace minictk::cuda
