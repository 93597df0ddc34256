#include "minictk/cli/help.hpp"

#include <fmt/format.h>

#include <array>

namespace minictk::cli {
namespace {

constexpr auto group_headings = std::to_array<std::pair<Group, std::string_view>>({
    {Group::build, "Build and run"},
    {Group::project, "Keep a project's toolkit"},
    {Group::check, "Find out what is wrong"},
    {Group::share, "Share a toolkit"},
    {Group::upkeep, "Look after minictk"},
});

// Another tool's command, and how minictk does the same.
struct ForeignCommand {
  // Separated by spaces.
  std::string_view words;
  std::string_view hint;
};

constexpr auto foreign_commands = std::to_array<ForeignCommand>({
    {"install get download setup",
     "`minictk fetch --cuda 12.9` gets a toolkit, and `minictk add NAME` adds to a project"},
    {"sync",
     "`minictk fetch` makes the toolkit match minictk.toml, and so does each `minictk run`"},
    {"upgrade update outdated", "`minictk lock --upgrade` moves a project to the newest releases"},
    {"uninstall rm delete",
     "`minictk remove NAME` takes a component out of a project, and `minictk cache remove "
     "RELEASE` deletes a toolkit"},
    {"activate shell use", R"-(`eval "$(minictk env)"` puts a toolkit in your shell)-"},
    {"deactivate", R"-(`eval "$(minictk env --unset)"` takes the toolkit out of your shell)-"},
    {"build exec make cmake nvcc", "`minictk run -- COMMAND` runs a build with a toolkit"},
    {"create new", "`minictk init` writes minictk.toml for the files here"},
    {"freeze pin", "`minictk lock` pins the project's toolkit"},
    {"search find which",
     "`minictk provides NAME` finds a file's component, and `minictk list components` shows all"},
    {"ls show",
     "`minictk cache list` shows what is here, and `minictk list releases` what is on offer"},
    {"check info status verify", "`minictk doctor` examines the toolkit and this machine"},
    {"clean prune purge gc",
     "`minictk cache prune` trims the cache, and `minictk cache clean` empties it"},
    {"version", "`minictk --version` prints the version"},
});

std::vector<const Command*> commands_of(Group group) {
  auto found = commands_below(nullptr);
  std::erase_if(found, [&](const Command* command) { return command->group != group; });
  return found;
}

class HelpWriter {
 public:
  explicit HelpWriter(const Terminal& terminal) : terminal_(terminal) {}

  std::string overview() {
    begin(program_summary, "COMMAND [OPTIONS], such as: minictk run -- make");
    text_ += "\n";
    for (const auto& [group, title] : group_headings) {
      text_ += terminal_.styled(fmt::format("{}:", title), Style::bold) + "\n";
      for (const auto* command : commands_of(group))
        row(command->name, command->summary, command_column);
    }
    return end("`minictk --help` has examples, and the options of every command.");
  }

  std::string of_program() {
    begin(program_summary, "COMMAND [OPTIONS]");
    for (const auto& [group, title] : group_headings) {
      heading(title);
      for (const auto* command : commands_of(group)) add_command(*command);
    }
    add_options("Options of every command", global_options());
    row("-h, --help", "Print this help", option_column);
    row("-V, --version", "Print the version; with -v, the libraries' too", option_column);
    return end("`minictk COMMAND --help` lists the options of one command.");
  }

  std::string of_parent(const Command& parent) {
    begin(parent.summary, fmt::format("{} COMMAND [OPTIONS]", parent.name));
    heading("Commands");
    for (const auto* command : commands_below(&parent)) add_command(*command);
    return end_with_general_options();
  }

  std::string of_command(const Command& command) {
    const auto* separator = command.run == run_run ? "-- " : "";
    begin(command.summary,
          fmt::format("{} [OPTIONS] {}{}", command.name, separator, command.operand));
    heading("Example");
    text_ += fmt::format("  {}\n", command.example);
    if (command.chooses) add_options("Which toolkit", choosing_options());
    return end_with_general_options(command.own_options());
  }

 private:
  static constexpr std::size_t command_column = 15;
  static constexpr std::size_t option_column = 26;

  void begin(std::string_view summary, std::string_view usage) {
    text_ = fmt::format("{}\n\n{} minictk {}\n", terminal_.wrapped(summary, 0),
                        terminal_.styled("Usage:", Style::bold), trim(usage));
  }

  void heading(std::string_view title) {
    text_ += "\n" + terminal_.styled(fmt::format("{}:", title), Style::bold) + "\n";
  }

  void row(std::string_view name, std::string_view meaning, std::size_t column) {
    const auto used = name.size() + 2;
    const auto gap =
        used + 2 <= column ? std::string(column - used, ' ') : "\n" + std::string(column, ' ');
    text_ += fmt::format("  {}{}{}\n", terminal_.styled(name, Style::cyan), gap,
                         terminal_.wrapped(meaning, column));
  }

  void add_command(const Command& command) {
    row(split(command.name, " ").back(), command.summary, command_column);
    text_ += fmt::format("{:{}}{}\n", "", command_column,
                         terminal_.styled(fmt::format("$ {}", command.example), Style::dim));
  }

  void add_options(std::string_view title, const Options& options) {
    heading(title);
    for (const auto& option : options) {
      const auto letter = option.letter != 0 ? fmt::format("-{}, ", option.letter) : "";
      const auto variable = option.variable.empty() ? "" : fmt::format(" [{}]", option.variable);
      row(trim(fmt::format("{}--{} {}", letter, option.name, option.value)),
          fmt::format("{}{}", option.help, variable), option_column);
    }
  }

  std::string end_with_general_options(const Options& own = {}) {
    add_options("Options", own);
    row("-h, --help", "Print this help", option_column);
    return end("`minictk --help` lists the options that every command takes.");
  }

  std::string end(std::string_view footer) const {
    return text_ + "\n" + terminal_.wrapped(footer, 0) + "\n";
  }

  const Terminal& terminal_;
  std::string text_;
};

}  // namespace

std::string help_text(const Command* command, const Terminal& terminal) {
  HelpWriter writer(terminal);
  if (command == nullptr) return writer.of_program();
  return command->run == nullptr ? writer.of_parent(*command) : writer.of_command(*command);
}

std::string overview_text(const Terminal& terminal) { return HelpWriter(terminal).overview(); }

std::string_view hint_for_foreign_command(std::string_view word) {
  for (const auto& foreign : foreign_commands) {
    if (contains(split(foreign.words, " "), word)) return foreign.hint;
  }
  return "";
}

}  // namespace minictk::cli
