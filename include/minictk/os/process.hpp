#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "minictk/base/path.hpp"
#include "minictk/base/text.hpp"

namespace minictk::os {

// Windows ignores case in the names of variables.
struct VariableOrder {
  bool operator()(const std::string& a, const std::string& b) const;
};

class Variables : public std::map<std::string, std::string, VariableOrder> {
 public:
  using map::map;
  // An empty value is no value.
  std::string get(const std::string& name) const;
  Strings list(const std::string& name) const;
};

struct Outcome {
  int status = 0;
  // Both streams, as they were written.
  std::string output;
};

// In UTF-8, without the program's name.
Strings arguments(int argc, char** argv);
Variables environment();
// To its end, a piece at a time.
void read_standard_input(const std::function<void(std::string_view)>& use);
// Searches the PATH of `variables`, unless `name` has a folder in it.
std::optional<Path> find_program(const std::string& name, const Variables& variables);
// A program that cannot be started gives status 127 and the reason. One that outlasts `timeout` is
// killed, and gives 124. The default suits a program that is only asked a question.
Outcome capture(const Strings& command, const Variables& variables,
                std::chrono::seconds timeout = std::chrono::seconds(10));
// The same with no fixed limit. `keeps_waiting` is called many times a second, and must not throw.
// Once it says no, the program is killed, and there is no outcome. On Linux it also ends with this
// process.
std::optional<Outcome> capture_while(const Strings& command, const Variables& variables,
                                     const std::function<bool()>& keeps_waiting);
// Hands the terminal, the signals and the exit code over to the command.
[[noreturn]] void become(const Strings& command, const Variables& variables);

// The same, but this process stays, and calls `afterwards` unless a signal has ended the command.
[[noreturn]] void become_and_then(const Strings& command, const Variables& variables,
                                  const std::function<void()>& afterwards);

// Empty if the system does not say.
Path own_program();

// For a message. A word with a blank or a = in it may be a whole command or a setting, with
// secrets.
std::string program_name_in(const std::string& word);
// The command line from which a Windows program gets exactly these arguments back.
std::string windows_command_line(const Strings& command);
// The same for a batch file, whose arguments cmd.exe reads first.
std::string batch_command_line(const Strings& command);

}  // namespace minictk::os
