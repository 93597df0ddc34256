#pragma once

#include "minictk/base/json.hpp"
#include "minictk/check/check.hpp"
#include "minictk/cli/arguments.hpp"
#include "minictk/cli/console.hpp"
#include "minictk/select/context.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::cli {

// What a command is called with.
struct Invocation {
  const Arguments& arguments;
  const os::Variables& variables;
  Console& console;
  select::Context& context;

  // Prints the command's result, as one or the other.
  void report(const Json& json, std::string_view text) const;
  void report(const check::Checks& checks) const;

  // `tools` are the titles of those that go with the toolkit.
  void say_ready(const toolkit::Toolkit& toolkit, const Strings& tools) const;
  // For the commands that fetch only if they must.
  void say_ready_after_download(const toolkit::Toolkit& toolkit, const Strings& tools = {}) const;

  bool prefers_powershell() const;
  // The line that makes the user's shell use this toolkit.
  std::string activation_command(const toolkit::Toolkit& toolkit) const;
};

}  // namespace minictk::cli
