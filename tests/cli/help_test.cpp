#include "minictk/cli/help.hpp"

#include "minictk/cli/parser.hpp"
#include "testing.hpp"

namespace minictk::cli {
namespace {

TEST_CASE("Each help fits the terminal, and shows the command's example") {
  for (const auto& command : commands()) {
    const auto help = help_text(&command, {.width = 72});
    CHECK(contains(help, command.example));
    for (const auto& line : split(help, "\n")) CHECK(line.size() <= 72);
  }
  for (const auto& line : split(help_text(nullptr, {}), "\n")) CHECK(line.size() <= 80);
}

TEST_CASE("Each example is a command line of its own command") {
  for (const auto& command : commands()) {
    const auto text = command.example.substr(command.example.find("minictk ") + 8);
    CommandLine line;
    line.parse(split(text.substr(0, text.find_first_of(")>")), " "), {});
    REQUIRE(line.command != nullptr);
    CHECK(line.command->name.starts_with(command.name));
  }
}

TEST_CASE("No other tool's command hides one of ours") {
  CHECK(contains(hint_for_foreign_command("upgrade"), "lock --upgrade"));
  for (const auto& command : commands()) CHECK(hint_for_foreign_command(command.name).empty());
}

}  // namespace
}  // namespace minictk::cli
