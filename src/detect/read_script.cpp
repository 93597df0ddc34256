#include <algorithm>
#include <utility>
#include <vector>

#include "minictk/detect/readers.hpp"

namespace minictk::detect {
namespace {

// As "@local_config_cuda//cuda:cublas" or "@cuda_cublas//:headers".
void take_label(const std::string& label, Scope scope, Collector& found) {
  const auto steps = split(label, "@/:");
  if (steps.empty()) return;
  scope.has_libraries = true;
  scope.has_tools = false;
  found.take_word(replace_all(steps.front(), "cuda_", ""), scope);
  if (contains(steps.front(), "cuda"))
    found.take_word(replace_all(steps.back(), "_headers", ""), scope);
}

void take_strings(const std::string& line, Language language, const Scope& scope,
                  Collector& found) {
  const auto pieces = split(" " + replace_all(replace_all(line, "\"\"", ""), "''", ""), "\"'");
  for (std::size_t i = 1; i < pieces.size(); i += 2) {
    // Only a string by itself is a name; in a longer one only a flag counts.
    const auto& text = pieces[i];
    if (language == Language::bazel && text.starts_with('@'))
      take_label(text, scope, found);
    else if (contains(text, "rustc-link-lib"))
      found.take_word(split(text, "=").back(), scope);
    else if (text.find_first_of(word_separators) == std::string::npos)
      found.take_word(text, scope);
    else
      found.take_words(text, {.is_conditional = scope.is_conditional,
                              .has_libraries = contains(text, "pkg-config")});
  }
}

void take_meson_targets(const Strings& words, const Scope& scope, Collector& found) {
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (is_among(words[i - 1], "library shared_library static_library both_libraries"))
      found.take_target(words[i], scope);
  }
}

}  // namespace

// The indentation tells which lines a line lies under.
void read_script(const Strings& lines, Language language, Collector& found) {
  struct Opener {
    std::size_t indentation;
    Scope scope;
  };
  std::vector<Opener> openers;
  SetupRequirements requirements;
  bool follows_cfg = false;
  for (const auto& line : lines) {
    found.next_line();
    if (language == Language::python) requirements.read(line, found);
    const auto words = split(line, std::string(word_separators) + ".:!#");
    if (words.empty()) continue;
    const auto has_any = [&](std::string_view list) {
      return std::ranges::any_of(words, [&](const auto& word) { return is_among(word, list); });
    };
    const auto indentation = line.find_first_not_of(" \t");
    while (!openers.empty() && openers.back().indentation >= indentation) openers.pop_back();
    auto scope = openers.empty() ? Scope() : openers.back().scope;
    const bool is_optional = contains(line, "required") && !contains(line, "true");
    const bool is_test = has_any("if elif else match switch try cfg") &&
                         !contains(line, "__name__") &&
                         (language != Language::rust_or_zig || !has_any("try"));
    scope.is_conditional |= follows_cfg || is_test || is_optional;
    follows_cfg = contains(line, "#[cfg");
    const auto lowered = lower_case(line);
    scope.has_libraries |=
        language == Language::rust_or_zig || contains(lowered, "lib") ||
        contains(line, "dependency(") || contains(line, "modules") ||
        (language == Language::lua && (contains(line, "links") || contains(line, "utils")));
    scope.has_tools = true;
    openers.push_back({indentation, scope});

    if (language == Language::meson) take_meson_targets(words, scope, found);
    if (has_any("CUDAExtension")) found.add_torch("", scope);
    if (has_any("print message warning warn error panic raise eprintln description")) continue;
    // As in os.environ["TORCH_CUDA_ARCH_LIST"] = "6.1;7.0", which no choice of the user's survives.
    scope.has_architectures = contains(replace_all(replace_all(line, " ", ""), "'", "\""),
                                       R"(["TORCH_CUDA_ARCH_LIST"]=")");
    found.take_toolchain(line, scope);
    take_strings(line, language, scope, found);
  }
}

void read_go(const Strings& lines, Collector& found) {
  for (const auto& line : lines) {
    found.next_line();
    const auto directive = trim(line).substr(trim(line).starts_with("//") ? 2 : 0);
    if (trim(directive).starts_with("#cgo "))
      found.take_words(directive, {.has_libraries = contains(line, "pkg-config:")});
    if (!trim(directive).starts_with("#include")) continue;
    for (const auto& mention : mentions_in_source(directive)) found.add(mention.stem, {});
  }
}

}  // namespace minictk::detect
