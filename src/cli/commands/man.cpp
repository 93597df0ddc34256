#include <fmt/format.h>

#include "minictk/cli/help.hpp"

namespace minictk::cli {
namespace {

std::string roff(std::string_view text) { return "\\&" + replace_all(text, "-", "\\-"); }

std::string paragraphs(const Options& options) {
  std::string text;
  for (const auto& option : options) {
    const auto letter = option.letter != 0 ? fmt::format("-{}, ", option.letter) : "";
    text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n",
                        roff(fmt::format("{}--{}", letter, option.name)), roff(option.value),
                        roff(option.help));
    if (!option.variable.empty()) text += fmt::format("Also \\fB{}\\fR.\n", option.variable);
  }
  return text;
}

}  // namespace

void run_man(const Invocation& invocation) {
  auto text = fmt::format(".TH MINICTK 1 \"\" \"minictk " MINICTK_VERSION
                          "\"\n.SH NAME\nminictk \\- {}\n.SH SYNOPSIS\n\\fBminictk\\fR "
                          "\\fICOMMAND\\fR [\\fIOPTIONS\\fR]\n.SH COMMANDS\n",
                          program_summary);

  for (const auto& command : commands()) {
    if (command.run == nullptr) continue;
    text += fmt::format(".SS {} {}\n{}.{}\n.PP\nExample: \\fB{}\\fR\n{}", command.name,
                        command.operand, roff(command.summary),
                        command.chooses ? " Takes the options for choosing a toolkit." : "",
                        roff(command.example), paragraphs(command.own_options()));
  }
  text += ".SH CHOOSING A TOOLKIT\n" + paragraphs(choosing_options()) +
          ".SH OPTIONS OF EVERY COMMAND\n" + paragraphs(global_options());
  text +=
      ".SH EXIT STATUS\n0: done. 1: this machine failed. 2: wrong request. 3: could not be had. "
      "4: cannot be trusted.\n"
      "5: the self\\-test or doctor found a fault. \\fBrun\\fR gives its command's status, or "
      "125, 126 or 127.\n";
  invocation.report({{"text", text}}, text);
}

}  // namespace minictk::cli
