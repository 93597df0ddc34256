#include <algorithm>
#include <array>

#include "minictk/cuda/files.hpp"
#include "minictk/cuda/products.hpp"
#include "minictk/detect/readers.hpp"
#include "minictk/detect/requirements.hpp"

namespace minictk::detect {
namespace {

struct Kind {
  // "*" at either end stands for any text.
  std::string_view name;
  Language language;
};

constexpr auto kinds = std::to_array<Kind>({
    {"CMakeLists.txt", Language::cmake},
    {"*.cmake", Language::cmake},
    {"Makefile*", Language::make},
    {"makefile", Language::make},
    {"GNUmakefile", Language::make},
    {"*.mk", Language::make},
    {"configure.ac", Language::autoconf},
    {"meson.build", Language::meson},
    {"setup.py", Language::python},
    {"SConstruct", Language::python},
    {"SConscript", Language::python},
    {"BUILD", Language::bazel},
    {"BUILD.bazel", Language::bazel},
    {"xmake.lua", Language::lua},
    {"build.rs", Language::rust_or_zig},
    {"build.zig", Language::rust_or_zig},
    {"*.go", Language::go},
    {"Cargo.toml", Language::cargo},
    {"pyproject.toml", Language::pyproject},
});

bool is_named(std::string_view name, std::string_view pattern) {
  if (pattern.starts_with('*')) return name.ends_with(pattern.substr(1));
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                : name == pattern;
}

}  // namespace

std::string product_of_template(std::string_view name) {
  if (!name.ends_with(".in") && !name.ends_with(".h.cmake")) return "";
  const auto owner = cuda::owner_of_header(name.substr(0, name.rfind('.')));
  return owner && cuda::WantedProduct::parse(*owner) ? *owner : "";
}

std::optional<Language> language_of(std::string_view name) {
  if (!product_of_template(name).empty()) return Language::c;
  const auto dot = name.rfind('.');
  const auto extension = dot == std::string::npos ? "" : lower_case(name.substr(dot + 1));
  constexpr std::array sources = {"cu",  "cuh", "c",   "h",   "cc",  "hh",  "cpp", "hpp",
                                  "cxx", "hxx", "c++", "inl", "inc", "ipp", "tpp", "cppm"};
  if (std::ranges::find(sources, extension) != sources.end()) return Language::c;
  if (name.starts_with("requirements") && extension == "txt") return Language::requirements;
  for (const auto& kind : kinds) {
    if (is_named(name, kind.name)) return kind.language;
  }
  return std::nullopt;
}

FileMentions mentions_in_build_file(std::string_view text, Language language, const Switches& given,
                                    const Path& folder) {
  if (language == Language::go && !contains(text, "import \"C\"")) return {};
  const auto lines = [&] { return code_lines(text, language); };
  Collector found(given);
  switch (language) {
    case Language::cmake: read_cmake(lines(), found); break;
    case Language::make: read_make(lines(), found); break;
    case Language::autoconf: read_autoconf(lines(), found); break;
    case Language::go: read_go(lines(), found); break;
    case Language::cargo: read_cargo(text, found); break;
    case Language::pyproject: read_pyproject(text, folder, found); break;
    case Language::requirements: return mentions_in_requirements(lines(), folder);
    default: read_script(lines(), language, found);
  }
  return std::move(found.found());
}

FileMentions mentions_in_command(const Strings& words) {
  const Switches none;
  Collector found(none);
  for (std::size_t i = 1; i < words.size(); ++i) {
    const auto& word = words[i];

    // Another word may be a file that is only looked at.
    if (word.starts_with("-l") || contains(word, "=")) found.take_words(word, {});
    const auto flag = words[i - 1].starts_with('-') && !contains(words[i - 1], "=")
                          ? words[i - 1] + " " + word
                          : word;
    found.take_toolchain(flag, {.has_architectures = contains(word, "CUDA_ARCHITECTURES")});
  }
  // `run` judges a command's paths itself.
  std::erase_if(found.found().toolchain, [](const ToolchainMention& one) {
    return one.kind != ToolchainMention::Kind::architecture;
  });
  const auto asks_the_gpu = [](const std::string& word) {
    return contains(word, "CUDA_ARCHITECTURES") && word.ends_with("=native");
  };
  if (std::ranges::any_of(words, asks_the_gpu))
    found.found().toolchain.push_back({ToolchainMention::Kind::native_for_cmake, "native"});
  return std::move(found.found());
}

}  // namespace minictk::detect
