#include "minictk/cuda/provides.hpp"

#include <algorithm>
#include <array>

#include "minictk/base/path.hpp"
#include "minictk/cuda/files.hpp"

namespace minictk::cuda {
namespace {

std::string plain_form(std::string_view file) {
  auto text = replace_all(lower_case(trim(file)), "\\", "/");
  std::erase_if(text, [](char c) { return c == '<' || c == '>' || c == '"'; });
  return text;
}

bool is_the_driver(const std::string& text) {
  const auto name = name_of(text);
  return name.starts_with("libcuda.so.") || name.starts_with("libnvidia-ml.so.") ||
         name == "nvcuda.dll";
}

bool is_cudnn_frontend(const std::string& text) { return contains(text, "cudnn_frontend"); }

// "cublas", for each way to name that library.
std::string library_in(std::string name) {
  if (name.starts_with("cuda::")) return name.substr(6);
  if (name.starts_with("-l") && !name.starts_with("-l:")) return name.substr(2);
  if (const auto end = name.rfind("_librar"); name.starts_with("cuda_") && end != std::string::npos)
    return end > 5 ? name.substr(5, end - 5) : "cudart";
  if (name.ends_with(".dll") || name.ends_with(".lib"))
    return name.substr(0, std::min(name.find("64_"), name.find('.')));
  if (name.starts_with("-l:")) name.erase(0, 3);
  return name.starts_with("lib") ? name.substr(3, name.find('.') - 3) : name;
}

}  // namespace

std::optional<std::string> provider_of(std::string_view file) {
  const auto text = plain_form(file);
  if (is_the_driver(text)) return std::nullopt;
  if (const auto at = text.rfind("include/"); at != std::string::npos)
    return owner_of_header(text.substr(at + 8));
  const std::string name(name_of(text));
  if (auto owner = owner_of_header(text)) return owner;
  if (auto owner = owner_of_tool(replace_all(name, "cuda::", ""))) return owner;
  return owner_of_library(library_in(name));
}

Error no_provider(std::string_view file) {
  const auto text = plain_form(file);
  if (is_the_driver(text)) {
    return {ErrorKind::request, in_quotes(file) + " belongs to the GPU driver, not to the toolkit",
            "install NVIDIA's driver; to link or start a program without one, use --stubs"};
  }
  if (is_cudnn_frontend(text)) {
    return {ErrorKind::request,
            in_quotes(file) + " is not in NVIDIA's archives, not even in cuDNN's",
            "it is a library of headers, from the repository NVIDIA/cudnn-frontend"};
  }
  return {ErrorKind::request, "no component is known to have " + in_quotes(file),
          "name a header as it is included, a library as -lNAME after --, or a tool"};
}

std::string library_file_of(std::string_view name) {
  auto file = replace_all(name_of(plain_form(name)), "-l:", "");
  const auto library = library_in(file);
  if (!owner_of_library(library) || file.ends_with(".h")) return "";
  if (contains(file, ".")) return file;
  return "lib" + library + (contains(library, "_static") ? ".a" : ".so");
}

std::optional<unsigned> cuda_major_of(std::string_view file) {
  const auto text = plain_form(file);
  const auto stem = provider_of(file).value_or("");
  auto number = number_after(name_of(text), text.ends_with(".dll") ? "64_" : ".so.");
  if (!number) return std::nullopt;
  // As in cudart64_110.dll.
  if (*number >= 100) *number /= 10;
  if (stem == "cufft") return *number + 1;
  const bool follows_cuda =
      contains({"cudart", "cublas", "nvrtc", "nvjitlink", "nvfatbin", "npp", "nvjpeg"}, stem);
  return follows_cuda ? number : std::nullopt;
}

std::string usual_root_in(std::string_view path) {
  for (const std::string_view start : {"/usr/local/cuda", "/opt/cuda"}) {
    if (!path.starts_with(start)) continue;
    const auto root = path.substr(0, path.find_first_not_of("-.0123456789", start.size()));
    const auto rest = path.substr(root.size());
    if (rest.empty() || rest.starts_with('/')) return std::string(root);
  }
  return "";
}

bool tells_of_a_lack(std::string_view line) {
  constexpr std::array phrases = {"no such file", "not found",      "notfound",
                                  "cannot find",  "cannot open",    "could not",
                                  "can't find",   "unable to find", "unable to load"};
  const auto lowered = lower_case(line);
  return std::ranges::any_of(phrases,
                             [&](const char* phrase) { return contains(lowered, phrase); });
}

Strings missing_in_log(std::string_view log) {
  Strings missing;
  for (const auto& line : split(log, "\r\n")) {
    const bool tells = tells_of_a_lack(line);
    // Colours end in "m" or "K", which would stick to the next word.
    std::string words;
    for (const auto& piece : split(" " + line, "\x1b"))
      words += piece.starts_with('[') ? piece.substr(piece.find_first_of("mK") + 1) : piece;
    words = replace_all(replace_all(words.append(" "), ": ", " "), ". ", " ");
    const auto tokens =
        split(replace_all(replace_all(words, "\u2018", " "), "\u2019", " "), " \t'\"`,()<>");
    for (const auto& word : tokens) {
      // CMake gives the name a line of its own.
      const bool is_cmakes = word.starts_with("CUDA::") || word.starts_with("CUDA_");
      if (!tells && !(is_cmakes && word == tokens.front())) continue;
      // No component helps a build that looks for it there.
      if (!usual_root_in(word).empty()) continue;
      const auto text = plain_form(word);
      const bool is_file = is_cmakes || text.find_first_of("./-") != std::string::npos;
      // A tool at the start of a line is the one that complains, and "cuda" is only a word.
      const bool is_name = is_file || (word != tokens.front() && owner_of_tool(text));
      const bool is_known = provider_of(word) || is_the_driver(text) || is_cudnn_frontend(text);
      if (is_name && is_known && !contains(missing, word) && missing.size() < 1000)
        missing.push_back(word);
    }
  }
  return missing;
}

}  // namespace minictk::cuda
