#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "minictk/detect/mentions.hpp"

namespace minictk::detect {

// One small reader for each kind of build file, and what they share. None evaluates anything.

constexpr std::string_view word_separators = " \t\r\"'`,;()[]{}=|&@$";

// `words` are separated by spaces.
bool is_among(std::string_view word, std::string_view words);
// Every line, with its comments taken out.
Strings code_lines(std::string_view text, Language language);
// Such as USE_CUDA or a feature "gpu". Whoever runs minictk is about to switch it on.
bool is_cuda_switch(std::string_view name);

// What a word may stand for, besides the forms that are never anything else.
struct Scope {
  bool is_conditional = false;
  bool has_libraries = false;
  bool has_tools = false;
  bool has_architectures = false;
  bool is_off = false;
  bool has_requirements = false;
  Strings options = {};
};

class Collector {
 public:
  explicit Collector(const Switches& given) : given_(given) {}

  const Switches& switches() const { return given_; }
  // Null unless the command sets it.
  const std::string* given(const std::string& name) const;

  void next_line() { ++line_; }
  void go_to_line(std::size_t line) { line_ = line; }
  // `stems` are separated by spaces.
  void add(std::string_view stems, const Scope& scope);
  void add_torch(std::string_view what_it_brings, const Scope& scope);
  void take_word(const std::string& word, const Scope& scope);
  void take_words(std::string_view text, const Scope& scope);
  // `library` is "nccl" or "libnccl.so".
  void take_target(std::string_view library, const Scope& scope);
  void take_toolchain(std::string_view code, const Scope& scope);

  FileMentions& found() { return found_; }

 private:
  const Switches& given_;
  FileMentions found_;
  std::size_t line_ = 0;
};

// Whether anything but its own assignments names the variable.
bool is_read_in(const Strings& lines, const std::string& variable);

// As "cupy-cuda12x>=13; sys_platform == 'linux'".
void take_requirement(std::string_view text, bool is_off, Collector& found);

void read_cmake(const Strings& lines, Collector& found);
void read_make(const Strings& lines, Collector& found);
void read_autoconf(const Strings& lines, Collector& found);
void read_go(const Strings& lines, Collector& found);
// Meson, Python, Bazel, Lua, Rust and Zig.
void read_script(const Strings& lines, Language language, Collector& found);

// These two take the whole file.
void read_cargo(std::string_view text, Collector& found);
void read_pyproject(std::string_view text, const Path& folder, Collector& found);

// The lists in which setup.py names what the project depends on, as `install_requires=[...]`.
class SetupRequirements {
 public:
  // Gets every line in turn.
  void read(std::string_view line, Collector& found);

 private:
  // Above zero within such a list.
  std::size_t depth_ = 0;
};

}  // namespace minictk::detect
