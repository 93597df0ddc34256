#include <algorithm>
#include <array>
#include <utility>

#include "minictk/base/path.hpp"
#include "minictk/base/text.hpp"
#include "minictk/cuda/files.hpp"
#include "minictk/cuda/provides.hpp"
#include "minictk/detect/mentions.hpp"

namespace minictk::detect {
namespace {

constexpr std::string_view separators = " \t\r\"'`,;()[]{}=|&@$";

bool is_among(std::string_view word, std::string_view words) {
  return contains(" " + std::string(words) + " ", " " + std::string(word) + " ");
}

struct Syntax {
  std::string_view comment;
  // Of a comment or a docstring that may span lines.
  std::string_view opening = {};
  std::string_view closing = {};
};

Syntax syntax_of(Language language) {
  if (language == Language::cmake) return {"#", "#[[", "]]"};
  if (language == Language::rust_or_zig) return {"//", "/*", "*/"};
  return language == Language::make ? Syntax{"#"} : Syntax{"#", R"(""")", R"(""")"};
}

// Every line, with its comments taken out.
Strings code_lines(std::string_view text, Language language) {
  const auto syntax = syntax_of(language);
  Strings lines{""};
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto rest = text.substr(at);
    auto closing = syntax.closing;
    bool opens = !syntax.opening.empty() && rest.starts_with(syntax.opening);
    if (syntax.comment == "#" && rest.starts_with("'''")) {
      opens = true;
      closing = rest.substr(0, 3);
    }
    if (!is_quoted && opens) {
      const auto length = std::min(rest.find(closing, syntax.opening.size()), rest.size());
      lines.resize(lines.size() +
                   static_cast<std::size_t>(std::ranges::count(rest.substr(0, length), '\n')));
      at += length + closing.size() - 1;
    } else if (!is_quoted && rest.starts_with(syntax.comment)) {
      at += std::min(rest.find('\n'), rest.size()) - 1;
    } else if (rest[0] == '\n') {
      lines.emplace_back();
      is_quoted = false;
    } else {
      if (rest[0] == '"' && !lines.back().ends_with('\\')) is_quoted = !is_quoted;
      lines.back() += rest[0];
    }
  }
  return lines;
}

// What a word may stand for, besides the forms that are never anything else.
struct Context {
  bool is_conditional = false;
  bool has_libraries = false;
  bool has_tools = false;
  bool has_architectures = false;
};

class Collector {
 public:
  void add(const std::optional<std::string>& stem, bool is_conditional) {
    if (stem) mentions_.push_back({*stem, line_, is_conditional});
  }
  void take_word(const std::string& word, Context context) {
    const auto name = name_of(word);
    const bool is_unmistakable =
        word.starts_with("-l") || word.starts_with("CUDA::") ||
        (word.starts_with("CUDA_") && contains(word, "_LIBRAR")) || name.ends_with(".lib") ||
        (name.starts_with("lib") && (name.ends_with(".a") || name.ends_with(".so")));
    auto stem = is_unmistakable ? cuda::provider_of(word) : std::nullopt;
    if (word == "CUDA_ADD_CUBLAS_TO_TARGET" || word == "CUDA_ADD_CUFFT_TO_TARGET")
      stem = lower_case(split(word, "_")[2]);
    if (!stem && context.has_libraries) stem = cuda::owner_of_library(word);
    if (!stem && context.has_tools && name == lower_case(name)) stem = cuda::owner_of_tool(name);
    // Projects have libraries of their own by this name.
    if (!stem || contains(word, "checkpoint")) return;
    add(stem, context.is_conditional);
    if (contains(name, "_static")) mentions_.back().static_library = name;
  }
  void take_words(std::string_view text, Context context) {
    for (const auto& word : split(text, separators)) take_word(word, context);
  }
  void take_toolchain(std::string_view code, Context context) {
    if (context.is_conditional) return;
    std::ranges::move(toolchain_in(code, line_, context.has_architectures),
                      std::back_inserter(toolchain_));
  }

  void next_line() { ++line_; }
  FileMentions mentions() { return {std::move(mentions_), std::move(toolchain_)}; }

 private:
  Mentions mentions_;
  std::vector<ToolchainMention> toolchain_;
  std::size_t line_ = 0;
};

void read_make(const Strings& lines, Collector& found) {
  int depth = 0;
  for (const auto& line : lines) {
    found.next_line();
    const auto words = split(line, separators);
    if (words.empty()) continue;
    if (is_among(words.front(), "ifeq ifneq ifdef ifndef")) ++depth;
    if (words.front() == "endif") depth = std::max(depth - 1, 0);
    // A target's name is no tool, and what is printed is prose.
    const Context context{.is_conditional = depth > 0 || contains(line, "$(if "),
                          .has_tools = line.starts_with('\t') || contains(line, "=")};
    if (!contains(line, "echo ")) found.take_toolchain(line, context);
    for (const auto& command : split(replace_all(line, "&&", ";"), ";")) {
      for (const auto& word : split(command, separators)) {
        if (is_among(word, "echo printf info warning error")) break;
        found.take_word(word, context);
      }
    }
  }
}

void take_package(const Strings& words, bool is_conditional, Collector& found) {
  const auto package = lower_case(words[1]);
  if (package == "torch") {
    for (const auto* stem : {"torch", "cublas", "cusparse", "cusolver", "nvrtc", "nvtx"})
      found.add(stem, is_conditional);
  } else if (const auto owner = cuda::owner_of_library(package)) {
    found.add(owner, is_conditional || !contains(words, "REQUIRED"));
  }
}

void read_cmake(const Strings& lines, Collector& found) {
  int depth = 0;
  std::ptrdiff_t open_brackets = 0;
  std::string command;
  Context context;
  for (const auto& line : lines) {
    found.next_line();
    const auto words = split(line, separators);
    if (open_brackets <= 0 && !words.empty()) {
      open_brackets = 0;
      command = lower_case(words.front());
      if (command == "if") ++depth;
      if (command == "endif") depth = std::max(depth - 1, 0);
      const bool sets_libraries =
          is_among(command, "set list") && contains(lower_case(line.substr(0, 60)), "lib");
      context = {.is_conditional = depth > 0 || command == "find_library",
                 .has_libraries = contains(command, "link_libraries") ||
                                  command == "find_library" || sets_libraries,
                 .has_tools = is_among(
                     command, "find_program add_custom_command add_custom_target execute_process")};
      context.has_architectures = is_among(command, "set set_property set_target_properties") &&
                                  contains(line, "CUDA_ARCHITECTURES");
      if (command == "find_package" && words.size() > 1) take_package(words, depth > 0, found);
    }
    open_brackets += std::ranges::count(line, '(') - std::ranges::count(line, ')');
    if (is_among(command, "message option cmake_dependent_option project")) continue;
    auto here = context;
    here.is_conditional |= contains(line, "$<$<");
    const auto code = line.substr(0, std::min(line.find(" CACHE "), line.find("COMMENT ")));
    found.take_words(code, here);
    if (!command.starts_with("find_") && !is_among(command, "if elseif string"))
      found.take_toolchain(code, here);
  }
}

// Meson, Python, Rust and Zig: the indentation tells which lines a line lies under.
void read_script(const Strings& lines, Language language, Collector& found) {
  struct Opener {
    std::size_t indentation;
    Context context;
  };
  std::vector<Opener> openers;
  bool follows_cfg = false;
  for (const auto& line : lines) {
    found.next_line();
    const auto words = split(line, std::string(separators) + ".:!#");
    if (words.empty()) continue;
    const auto has_any = [&](std::string_view list) {
      return std::ranges::any_of(words, [&](const auto& word) { return is_among(word, list); });
    };
    const auto indentation = line.find_first_not_of(" \t");
    while (!openers.empty() && openers.back().indentation >= indentation) openers.pop_back();
    auto context = openers.empty() ? Context() : openers.back().context;
    const bool is_optional = contains(line, "required") && !contains(line, "true");
    const bool is_test = has_any("if elif else match switch try cfg") &&
                         !contains(line, "__name__") &&
                         (language != Language::rust_or_zig || !has_any("try"));
    context.is_conditional |=
        std::exchange(follows_cfg, contains(line, "#[cfg")) || is_test || is_optional;
    const auto lowered = lower_case(line);
    context.has_libraries |= language == Language::rust_or_zig || contains(lowered, "lib") ||
                             contains(line, "dependency(") || contains(line, "modules");
    context.has_tools = true;
    openers.push_back({indentation, context});

    if (has_any("CUDAExtension")) found.add("torch", context.is_conditional);
    if (has_any("print message warning warn error panic raise eprintln description")) continue;
    found.take_toolchain(line, context);
    const auto pieces = split(" " + replace_all(replace_all(line, "\"\"", ""), "''", ""), "\"'");
    for (std::size_t i = 1; i < pieces.size(); i += 2) {
      // Only a string by itself is a name; in a longer one only a flag counts.
      const auto& text = pieces[i];
      if (contains(text, "rustc-link-lib"))
        found.take_word(split(text, "=").back(), context);
      else if (text.find_first_of(separators) == std::string::npos)
        found.take_word(text, context);
      else
        found.take_words(text, {.is_conditional = context.is_conditional});
    }
  }
}

}  // namespace

std::optional<Language> language_of(std::string_view name) {
  const auto dot = name.rfind('.');
  const auto extension = dot == std::string::npos ? "" : lower_case(name.substr(dot + 1));
  constexpr std::array sources = {"cu",  "cuh", "c",   "h",   "cc",  "hh",  "cpp", "hpp",
                                  "cxx", "hxx", "c++", "inl", "inc", "ipp", "tpp", "cppm"};
  if (std::ranges::find(sources, extension) != sources.end()) return Language::c;
  if (name == "CMakeLists.txt" || extension == "cmake") return Language::cmake;
  if (extension == "mk" || name.starts_with("Makefile") || name == "makefile" ||
      name == "GNUmakefile")
    return Language::make;
  if (name == "meson.build") return Language::meson;
  if (name == "setup.py") return Language::python;
  if (name == "build.rs" || name == "build.zig") return Language::rust_or_zig;
  return std::nullopt;
}

FileMentions mentions_in_build_file(std::string_view text, Language language) {
  const auto lines = code_lines(text, language);
  Collector found;
  if (language == Language::make)
    read_make(lines, found);
  else if (language == Language::cmake)
    read_cmake(lines, found);
  else
    read_script(lines, language, found);
  return found.mentions();
}

}  // namespace minictk::detect
