#include "minictk/cli/parser.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>

#include "minictk/cli/help.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/toolkit/formats.hpp"

namespace minictk::cli {
namespace {

// Declares options to CLI11, and hands each value to its setting.
class Binder {
 public:
  Binder(Arguments& arguments, const Strings& words) : arguments_(arguments), words_(words) {}

  void bind(CLI::App& app, const Options& options) {
    for (const auto& option : options) {
      // Each one costs CLI11 a comparison with all the others.
      if (!may_be_typed(option)) continue;
      const auto names = option.letter != 0 ? fmt::format("-{},--{}", option.letter, option.name)
                                            : fmt::format("--{}", option.name);
      auto* bound = option.value.empty()
                        ? app.add_flag(names)->disable_flag_override()
                        : app.add_option(names)->type_name(std::string(option.value));
      bound->trigger_on_parse()->each([this, option](const std::string& text) {
        // At once, or the words of the user's command would be read as our options.
        if (text == "--") throw CLI::ValidationError("needs a value");
        given_.emplace_back(option, text);
      });
    }
  }

  void assign_given() {
    for (const auto& [option, text] : given_) take(option, text);
  }

  // CLI11's own variables would lose to an empty flag, and take "yes" for an error.
  void fill_from(const os::Variables& variables, const Options& options) {
    for (const auto& option : options) {
      if (!option.variable.empty() && !contains(typed_, option.name))
        option.assign_variable(arguments_, variables.get(std::string(option.variable)));
    }
  }

 private:
  bool may_be_typed(const Option& option) const {
    return option.letter != 0 || std::ranges::any_of(words_, [&](const std::string& word) {
             return contains(word, option.name);
           });
  }

  void take(const Option& option, const std::string& text) {
    if (trim(text).empty()) return;
    option.assign(arguments_, text);
    typed_.emplace_back(option.name);
    if (option.name != "cache-dir" &&
        std::ranges::count(choosing_options(), option.name, &Option::name) == 0)
      return;
    arguments_.as_typed += fmt::format(" --{}", option.name);
    if (!option.value.empty()) arguments_.as_typed += " " + toolkit::shell_word(text);
  }

  Arguments& arguments_;
  const Strings& words_;
  std::vector<std::pair<Option, std::string>> given_;
  Strings typed_;
};

// The first word that no command takes ends the parse, and is left over with all that follow it.
class RootParser : public CLI::App {
 public:
  RootParser() : CLI::App("", "minictk") {
    allow_windows_style_options(false)->fallthrough()->prefix_command()->require_subcommand(0, 1);
  }

  // An unknown option, or a "--" before the command.
  std::optional<std::string> stray_option() const {
    if (missing_.empty() || missing_.front().first == CLI::detail::Classifier::NONE)
      return std::nullopt;
    return missing_.front().second;
  }
};

// CLI11 refuses a name that a command shares with its parent.
std::string operands_name(const CLI::App& parser) { return parser.get_name() + "-operands"; }

void declare_operands(CLI::App& parser, const Command& command) {
  auto* operands = parser.add_option(operands_name(parser));
  if (command.run == run_run) {
    // Only the program. Its arguments are left over, and so stay as they were typed.
    parser.positionals_at_end();
    return;
  }
  // CLI11 heeds "--" only while operands are still expected. `check_operands` counts them.
  constexpr int any_number = 1'000'000;
  operands->expected(any_number, any_number)->take_all();
}

using Parsers = std::map<std::string_view, CLI::App*>;

Parsers declare_commands(CLI::App& app, const Strings& words, Binder& binder, CommandLine& line) {
  // A silent command may be followed by another.
  app.add_subcommand("help")->silent()->preparse_callback(
      [&line](std::size_t) { line.wants_help = true; });
  Parsers parsers{{"", &app}};
  for (const auto& command : commands()) {
    auto steps = split(command.name, " ");
    const auto word = steps.back();
    steps.pop_back();
    // Every start would otherwise pay for every command and its options.
    if (!contains(words, word) || !parsers.contains(join(steps, " "))) continue;
    auto* parser = parsers.at(join(steps, " "))->add_subcommand(word)->prefix_command(false);
    parsers[command.name] = parser;
    parser->preparse_callback([&line, &command](std::size_t) { line.command = &command; });
    binder.bind(*parser, command.options());
    declare_operands(*parser, command);
  }
  return parsers;
}

// CLI11 takes them last first. It would take the next word for the value of "--cuda=", so that gets
// a blank one, which counts as none.
Strings as_cli11_takes_them(const Strings& words) {
  Strings reversed(words.rbegin(), words.rend());
  for (auto& word : reversed) {
    if (word.starts_with("--") && word.find('=') == word.size() - 1) word += ' ';
  }
  return reversed;
}

// An argument that was not understood may be an address with a password in it.
std::string without_addresses(const std::string& message) {
  auto words = split(message, " ");
  std::ranges::replace_if(
      words,
      [](const std::string& word) {
        return contains(word, ":/") || (contains(word, ":") && contains(word, "@"));
      },
      withheld_address);
  return join(words, " ");
}

std::string help_hint(const Command* command) {
  return command != nullptr ? fmt::format("see `minictk {} --help`", command->name)
                            : "see `minictk --help`";
}

std::string suggestion(const std::string& word, const Command* command) {
  Strings known;
  for (const auto& other : commands()) known.push_back(split(other.name, " ").back());
  for (const auto& options :
       {global_options(), command != nullptr ? command->options() : Options()}) {
    for (const auto& option : options) known.push_back(fmt::format("--{}", option.name));
  }
  if (contains(known, "--cuda")) {
    if (cuda::Version::parse(word)) return "did you mean '--cuda " + word + "'? ";
    if (cuda::find_component(word) != nullptr) return "did you mean '--with " + word + "'? ";
  }
  const auto meant = closest_match(word, known);
  return meant && *meant != word ? "did you mean '" + *meant + "'? " : "";
}

Error unexpected_argument(const std::string& word, const Command* command) {
  return {ErrorKind::request, without_addresses("unexpected argument " + in_quotes(word)),
          suggestion(word, command) + help_hint(command)};
}

void refuse_foreign_command(const std::string& word) {
  if (const auto hint = hint_for_foreign_command(word); !hint.empty())
    throw Error(ErrorKind::request, "there is no command " + in_quotes(word), std::string(hint));
}

Error missing_command(const Command* parent) {
  Strings names;
  for (const auto* command : commands_below(parent))
    names.push_back(split(command->name, " ").back());
  const std::string start = parent != nullptr ? "" : "start with `minictk run -- make`, or ";
  return {ErrorKind::request, "name a command: " + join(names, ", "), start + help_hint(parent)};
}

Strings operands_of(const CommandLine& line, const RootParser& root, const Parsers& parsers) {
  if (line.command == nullptr) return root.remaining();
  const auto& parser = *parsers.at(line.command->name);
  const auto& taken = parser.get_option(operands_name(parser))->results();
  // CLI11 also ends a command's words at "++", which must not hide those after it.
  if (line.command->run != run_run && root.remaining_size() > 0)
    throw unexpected_argument("++", line.command);
  if (line.command->run != run_run || taken.empty()) return taken;
  // As they were typed, with no blank added.
  const auto count = static_cast<std::ptrdiff_t>(taken.size() + root.remaining_size());
  return {line.typed.end() - count, line.typed.end()};
}

void check_operands(const CommandLine& line) {
  const auto& operands = line.arguments.operands;
  const auto operand = line.command != nullptr ? line.command->operand : "";
  const bool is_required = !operand.empty() && !operand.starts_with('[');
  if (is_required && (operands.empty() || operands.front().empty()))
    throw Error(ErrorKind::request,
                fmt::format("`minictk {}` needs {}", line.command->name, operand),
                help_hint(line.command));
  const std::size_t most = operand.empty() ? 0 : 1;
  if (operands.size() <= most || operand.ends_with("...")) return;
  // What follows "--" is meant for another program, and may be a secret.
  const Strings ours(line.typed.begin(), std::ranges::find(line.typed, "--"));
  if (contains(ours, operands[most])) throw unexpected_argument(operands[most], line.command);
  throw Error(ErrorKind::request, "unexpected argument after '--'", help_hint(line.command));
}

}  // namespace

void CommandLine::parse(Strings words, const os::Variables& variables) {
  typed = std::move(words);
  RootParser root;
  root.add_flag("-V,--version", wants_version);
  Binder binder(arguments, typed);
  binder.bind(root, global_options());
  const auto parsers = declare_commands(root, typed, binder, *this);
  try {
    root.parse(as_cli11_takes_them(typed));
  } catch (const CLI::CallForHelp&) {
    wants_help = true;
  } catch (const CLI::ParseError& error) {
    throw Error(ErrorKind::request, without_addresses(error.what()), help_hint(command));
  }

  const auto stray = root.stray_option();
  if (!stray && command == nullptr && root.remaining_size() > 0)
    refuse_foreign_command(root.remaining().front());
  if (wants_help || typed.empty()) return;
  if (stray == "--") throw missing_command(nullptr);
  if (stray) throw unexpected_argument(stray->substr(0, stray->find('=')), command);
  binder.assign_given();
  if (wants_version) return;

  arguments.operands = operands_of(*this, root, parsers);
  if (command != nullptr && command->run == run_run) arguments.command = arguments.operands;
  check_operands(*this);
  if (command == nullptr || command->run == nullptr) throw missing_command(command);
  arguments.aim = command->aim;
  binder.fill_from(variables, global_options());
  binder.fill_from(variables, command->reads_request ? choosing_options() : command->options());
}

}  // namespace minictk::cli
