#pragma once

#include <string>
#include <vector>

#include "minictk/base/text.hpp"
#include "minictk/os/process.hpp"

// The programs that a command starts, as far as its words or its shell's script tell. Nothing here
// does any I/O.
namespace minictk::select {

struct Step {
  // Past launchers such as env and timeout.
  Strings words;
  // In which it runs, from the current one.
  std::string folder = ".";
  // Those that the command itself sets for it, as in `env A=1 make`.
  os::Variables variables = {};
  // It stands in an `if`, or after a test.
  bool is_conditional = false;
};

// Each `cd`, `export`, `unset` and assignment is followed, and left out.
std::vector<Step> steps_of(const Strings& command, const os::Variables& already_set = {});
// Their words alone.
std::vector<Strings> steps_in(const Strings& command);

// Without its folder and its .exe.
std::string program_of(const Strings& words);
// Of "-C DIR", "-CDIR" or "--directory=DIR". Empty if the option is not there.
std::string value_of(const Strings& words, const std::string& letter, const std::string& name = "");
// Where `path` leads from that folder.
std::string path_from(const std::string& folder, const std::string& path);
// With $NAME, ${NAME} and ${NAME:-} replaced, where `variables` has that name.
std::string expanded(const std::string& text, const os::Variables& variables);

}  // namespace minictk::select
