#include "minictk/detect/readers.hpp"

#include <algorithm>

#include "minictk/base/path.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/cuda/files.hpp"
#include "minictk/cuda/outsiders.hpp"
#include "minictk/cuda/products.hpp"
#include "minictk/cuda/provides.hpp"

namespace minictk::detect {
namespace {

struct Syntax {
  std::string_view comment = {};
  // Of a comment or a docstring that may span lines.
  std::string_view opening = {};
  std::string_view closing = {};
};

Syntax syntax_of(Language language) {
  if (language == Language::cmake) return {"#"};
  if (language == Language::rust_or_zig) return {"//", "/*", "*/"};
  if (language == Language::lua) return {"--"};
  // cgo reads its orders from comments.
  if (language == Language::go) return {};
  const bool has_docstrings =
      language == Language::python || language == Language::meson || language == Language::bazel;
  return has_docstrings ? Syntax{"#", R"(""")", R"(""")"} : Syntax{"#"};
}

// What closes the comment that `rest` opens, if that one may span lines. Empty if there is none.
std::string closing_of_comment(std::string_view rest, Language language) {
  const auto syntax = syntax_of(language);
  if (language == Language::cmake || language == Language::lua) {
    // As #[[ or #[==[, which only as many signs close.
    if (!rest.starts_with(syntax.comment) || !rest.substr(syntax.comment.size()).starts_with('['))
      return "";
    const auto signs = rest.substr(syntax.comment.size() + 1);
    const auto count = signs.find_first_not_of('=');
    return count != std::string_view::npos && signs[count] == '['
               ? "]" + std::string(count, '=') + "]"
               : "";
  }
  if (syntax.opening == R"(""")" && rest.starts_with("'''")) return "'''";
  return std::string(!syntax.opening.empty() && rest.starts_with(syntax.opening) ? syntax.closing
                                                                                 : "");
}

// In a Makefile, a backslash at its end carries a comment on to the next line.
std::size_t length_of_line_comment(std::string_view rest, Language language) {
  auto end = rest.find('\n');
  while (language == Language::make && end != std::string_view::npos &&
         trim(rest.substr(0, end)).ends_with('\\'))
    end = rest.find('\n', end + 1);
  return std::min(end, rest.size());
}

// pkg-config knows cublas as cublas-13.0 too, and takes a bound after the name.
std::string_view without_version(std::string_view word) {
  word = word.substr(0, word.find_first_of("<>"));
  const auto dash = word.rfind('-');
  const bool has_version = dash != std::string::npos && cuda::Version::parse(word.substr(dash + 1));
  return has_version ? word.substr(0, dash) : word;
}

}  // namespace

bool is_among(std::string_view word, std::string_view words) {
  return contains(" " + std::string(words) + " ", " " + std::string(word) + " ");
}

Strings code_lines(std::string_view text, Language language) {
  const auto comment = syntax_of(language).comment;
  Strings lines{""};
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto rest = text.substr(at);
    std::size_t skipped = 0;
    if (const auto closing = is_quoted ? "" : closing_of_comment(rest, language); !closing.empty())
      skipped = std::min(std::min(rest.find(closing, closing.size()), rest.size()) + closing.size(),
                         rest.size());
    else if (!is_quoted && !comment.empty() && rest.starts_with(comment) &&
             !lines.back().ends_with('\\'))
      skipped = length_of_line_comment(rest, language);
    if (skipped > 0) {
      lines.resize(lines.size() +
                   static_cast<std::size_t>(std::ranges::count(rest.substr(0, skipped), '\n')));
      at += skipped - 1;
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

bool is_read_in(const Strings& lines, const std::string& variable) {
  return std::ranges::any_of(lines, [&](const std::string& line) {
    return contains(line, "(" + variable + ")") || contains(line, "{" + variable + "}") ||
           contains(line, "(" + variable + ":") ||
           (line.starts_with("export") && contains(line, variable));
  });
}

const std::string* Collector::given(const std::string& name) const {
  const auto found = given_.find(name);
  return found == given_.end() ? nullptr : &found->second;
}

bool is_cuda_switch(std::string_view name) {
  const auto words = split(lower_case(name), "_-");
  const auto means_cuda = [](const std::string& word) {
    const bool names_a_release = word.starts_with("cu") && parse_number(word.substr(2));
    return word.starts_with("cuda") || names_a_release || is_among(word, "gpu nvidia nvcc");
  };
  // GGML_CUDA_NCCL is about NCCL.
  const auto means_a_library = [](const std::string& word) {
    const bool is_product =
        std::ranges::count(cuda::known_products(), word, &cuda::Product::name) > 0;
    return is_product || word == "torch" || cuda::is_known_to_have_stub(word);
  };
  return std::ranges::any_of(words, means_cuda) && std::ranges::none_of(words, means_a_library);
}

void Collector::add(std::string_view stems, const Scope& scope) {
  for (auto& stem : split(stems, " ")) {
    found_.components.push_back({.stem = std::move(stem),
                                 .line = line_,
                                 .is_conditional = scope.is_conditional,
                                 .is_off = scope.is_off,
                                 .is_requirement = scope.has_requirements,
                                 .options = scope.options});
  }
}

void Collector::add_torch(std::string_view what_it_brings, const Scope& scope) {
  add("torch", scope);
  for (const auto& stem : split(what_it_brings, " ")) {
    add(stem, scope);
    found_.components.back().is_for_torch = true;
  }
}

void Collector::take_word(const std::string& word, const Scope& scope) {
  const auto name = name_of(word);
  const bool is_unmistakable =
      word.starts_with("-l") || word.starts_with("CUDA::") ||
      (word.starts_with("CUDA_") && contains(word, "_LIBRAR")) || name.ends_with(".lib") ||
      (name.starts_with("lib") &&
       (name.ends_with(".a") || name.ends_with(".so") || contains(name, ".so.")));
  auto stem = is_unmistakable ? cuda::provider_with_release(word) : std::nullopt;
  if (is_among(lower_case(word), "cuda_add_cublas_to_target cuda_add_cufft_to_target"))
    stem = lower_case(split(word, "_")[2]);
  if (!stem && scope.has_libraries) stem = cuda::owner_of_library(without_version(word));
  if (!stem && scope.has_tools && name == lower_case(name)) stem = cuda::owner_of_tool(name);
  if (!stem && (is_unmistakable || scope.has_libraries) && cuda::find_outsider(word) != nullptr)
    stem = lower_case(name);
  // Projects have libraries of their own by this name.
  if (!stem || contains(word, "checkpoint")) return;
  add(*stem, scope);
  if (contains(name, "_static")) found_.components.back().static_library = name;
}

void Collector::take_words(std::string_view text, const Scope& scope) {
  for (const auto& word : split(text, word_separators)) take_word(word, scope);
}

void Collector::take_target(std::string_view library, const Scope& scope) {
  const auto stem = cuda::provider_of(library);
  if (stem && cuda::WantedProduct::parse(*stem) && !scope.is_conditional)
    found_.built_products.push_back({.stem = *stem, .line = line_, .options = scope.options});
}

void Collector::take_toolchain(std::string_view code, const Scope& scope) {
  if (contains(code, "/usr/local/cuda") || contains(code, "/opt/cuda"))
    found_.toolchain.push_back({ToolchainMention::Kind::any_root, "", line_});
  if (scope.is_conditional || scope.is_off) return;
  std::ranges::move(toolchain_in(code, line_, scope.has_architectures),
                    std::back_inserter(found_.toolchain));
}

}  // namespace minictk::detect
