#include "minictk/cuda/names.hpp"

#include <array>
#include <set>

#include "minictk/base/json.hpp"

namespace minictk::cuda {
namespace {

constexpr auto renamed = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"thrust", "cccl"},
    {"cub", "cccl"},
    {"runtime", "cudart"},
    {"sanitizer", "sanitizer_api"},
    {"compute_sanitizer", "sanitizer_api"},
    {"visual_profiler", "nvvp"},
    {"gds", "cufile"},
    {"cusparse_lt", "cusparselt"},
    {"drivers", "display_driver"},
});

// Words that a package manager adds after a name: -dev, -static, -12-9, -cu12, -cuda-12, _linux-64.
bool is_packaging(const std::string& word) {
  return parse_number(word) ||
         (word.starts_with("cu") && parse_number(word.substr(word.starts_with("cuda") ? 4 : 2))) ||
         contains({"dev", "devel", "static", "tools", "impl", "cuda", "linux", "win", "aarch64"},
                  word);
}

}  // namespace

Strings parse_list(std::string_view text) {
  std::string words(trim(text));
  if (words.starts_with('[')) {
    const std::string hint = R"(write it as nvcc,cublas or ["nvcc", "cublas"])";
    const auto array = parse_json(words, "the list " + in_quotes(text), ErrorKind::request, hint);
    words.clear();
    for (const auto& item : array) {
      if (!item.is_string())
        throw Error(ErrorKind::request, "the list " + in_quotes(text) + " holds more than names",
                    hint);
      words += item.get<std::string>() + ",";
    }
  }
  Strings list;
  std::set<std::string> seen;
  for (const auto& word : split(lower_case(replace_all(words, "\u00a0", " ")), ", \t\r\n")) {
    if (seen.insert(word).second) list.push_back(word);
  }
  return list;
}

std::string stem_of(std::string_view name) {
  auto words = split(lower_case(name), "-_.");
  while (words.size() > 1 && (words.front() == "nvidia" || words.front() == "cuda"))
    words.erase(words.begin());
  // apt's cuda-driver-dev is the libcuda stub, which the runtime's archive holds.
  if (words.size() > 1 && words[0] == "driver" && words[1].starts_with("dev")) return "cudart";
  while (words.size() > 1 && is_packaging(words.back())) words.pop_back();
  auto stem = join(words, "_");
  if (stem.starts_with("lib") && stem != "libraries") stem.erase(0, 3);
  for (const auto& [from, to] : renamed) {
    if (stem == from) return std::string(to);
  }
  return stem;
}

}  // namespace minictk::cuda
