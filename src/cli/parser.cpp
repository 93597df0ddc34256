#include "minictk/cli/parser.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>

#include "minictk/cli/help.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/toolkit/formats.hpp"

namespace minictk::cli {
namespace {

// Declares options to CLI11, which hands each value straight to its setting.
class Binder {
 public:
  explicit Binder(Arguments& arguments) : arguments_(arguments) {}

  void bind(CLI::App& app, const Options& options) {
    for (const auto& option : options) {
      const auto names = option.letter != 0 ? fmt::format("-{},--{}", option.letter, option.name)
                                            : fmt::format("--{}", option.name);
      auto* bound = option.value.empty()
                        ? app.add_flag(names)->disable_flag_override()
                        : app.add_option(names)->type_name(std::string(option.value));
      bound->take_all()->each([this, option](const std::string& text) { take(option, text); });
    }
  }

  // CLI11's own variables would lose to an empty flag, and take "yes" for an error.
  void fill_from(const os::Variables& variables, const Options& options) {
    for (const auto& option : options) {
      if (!option.variable.empty() && !contains(typed_, option.name))
        option.assign_variable(arguments_, variables.get(std::string(option.variable)));
    }
  }

 private:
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
  Strings typed_;
};

using Parsers = std::map<std::string_view, CLI::App*>;

Parsers declare_commands(CLI::App& app, const Strings& words, Binder& binder, CommandLine& line) {
  Parsers parsers{{"", &app}};
  for (const auto& command : commands()) {
    auto steps = split(command.name, " ");
    const auto word = steps.back();
    steps.pop_back();
    auto* parser = parsers.at(join(steps, " "))->add_subcommand(word);
    parsers[command.name] = parser;
    // Every start would otherwise pay for every command's options.
    if (!contains(words, word)) continue;
    parser->preparse_callback([&line, &command](std::size_t) { line.command = &command; });
    binder.bind(*parser, command.options());
    if (command.operand.empty()) continue;
    parser->add_option("operand")->expected(1, 1000)->allow_extra_args()->each(
        [&line](const std::string& operand) { line.arguments.operands.push_back(operand); });
  }
  return parsers;
}

// CLI11 would take the next word for the value of "--cuda=".
bool is_option_left_empty(const std::string& word) {
  if (!word.starts_with("--") || !word.ends_with('=')) return false;
  const auto is_among = [name = word.substr(2, word.size() - 3)](const Options& options) {
    return std::ranges::count(options, name, &Option::name) > 0;
  };
  return is_among(global_options()) || std::ranges::any_of(commands(), is_among, &Command::options);
}

std::string suggestion(const Strings& words, const Command* command, const std::string& complaint) {
  Strings known;
  for (const auto& other : commands()) known.push_back(split(other.name, " ").back());
  for (const auto& options :
       {global_options(), command != nullptr ? command->options() : Options()}) {
    for (const auto& option : options) known.push_back(fmt::format("--{}", option.name));
  }
  for (const auto& word : words) {
    const auto name = word.substr(0, word.find('='));
    const auto meant = contains(complaint, name) && !contains(known, name)
                           ? closest_match(name, known)
                           : std::nullopt;
    if (meant) return "did you mean '" + *meant + "'? ";
    if (!contains(complaint, "not expected") || !complaint.ends_with(" " + word) ||
        !contains(known, "--cuda"))
      continue;
    if (cuda::Version::parse(word)) return "did you mean '--cuda " + word + "'? ";
    if (cuda::find_component(word) != nullptr) return "did you mean '--with " + word + "'? ";
  }
  return "";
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

bool takes_a_value(const std::string& word, const Options& options) {
  return std::ranges::any_of(options, [&](const Option& option) {
    return !option.value.empty() &&
           (word == fmt::format("--{}", option.name) || word == std::string{'-', option.letter});
  });
}

// What follows "--", or begins with the command of `run`, is not ours to parse.
Strings take_literal_words(Strings& words) {
  const auto run_options = std::ranges::find(commands(), "run", &Command::name)->options();
  Strings positional;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const bool is_option = word->starts_with('-');
    if (*word == "--" || (!is_option && positional == Strings{"run"})) {
      Strings literal(word + (*word == "--" ? 1 : 0), words.end());
      words.erase(word, words.end());
      return literal;
    }
    if (!is_option) positional.push_back(*word);
    if (word + 1 != words.end() &&
        (takes_a_value(*word, global_options()) || takes_a_value(*word, run_options)))
      ++word;
  }
  return {};
}

void refuse_foreign_command(const Strings& words) {
  auto word = words.begin();
  while (word != words.end() && word->starts_with('-'))
    word += takes_a_value(*word, global_options()) && word + 1 != words.end() ? 2 : 1;
  if (word == words.end() || hint_for_foreign_command(*word).empty()) return;
  throw Error(ErrorKind::request, "there is no command " + in_quotes(*word),
              std::string(hint_for_foreign_command(*word)));
}

void check_operands(const Command& command, const Strings& operands, const std::string& hint) {
  const auto& operand = command.operand;
  const std::size_t least = operand.empty() || operand.starts_with('[') ? 0 : 1;
  const std::size_t most = operand.empty() ? 0 : 1;
  if (operands.size() < least || (least > 0 && operands.front().empty()))
    throw Error(ErrorKind::request, fmt::format("`minictk {}` needs {}", command.name, operand),
                hint);
  if (operands.size() > most && !operand.ends_with("..."))
    throw Error(ErrorKind::request,
                without_addresses("unexpected argument " + in_quotes(operands[most])), hint);
}

}  // namespace

void CommandLine::parse(Strings words, const os::Variables& variables) {
  typed = words;
  const auto literal = take_literal_words(words);
  std::erase_if(words, is_option_left_empty);
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }

  refuse_foreign_command(words);

  CLI::App app("", "minictk");
  app.allow_windows_style_options(false)->fallthrough()->require_subcommand(0, 1);
  app.add_flag("-V,--version", wants_version);
  Binder binder(arguments);
  binder.bind(app, global_options());
  const auto parsers = declare_commands(app, words, binder, *this);

  const auto hint = [&] {
    return command != nullptr ? fmt::format("see `minictk {} --help`", command->name)
                              : "see `minictk --help`";
  };
  try {
    app.parse(Strings(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    wants_help = true;
    return;
  } catch (const CLI::ParseError& error) {
    throw Error(ErrorKind::request, without_addresses(error.what()),
                suggestion(words, command, error.what()) + hint());
  }
  if (wants_version || typed.empty()) return;
  if (command == nullptr || command->run == nullptr) {
    Strings names;
    for (const auto* parser :
         parsers.at(command != nullptr ? command->name : "")->get_subcommands({}))
      names.push_back(parser->get_name());
    throw Error(
        ErrorKind::request, "name a command: " + join(names, ", "),
        command != nullptr ? hint() : "start with `minictk fetch --cuda 12.9`, or " + hint());
  }
  binder.fill_from(variables, global_options());
  binder.fill_from(variables, command->reads_request ? choosing_options() : command->options());
  arguments.operands.insert(arguments.operands.end(), literal.begin(), literal.end());
  check_operands(*command, arguments.operands, hint());
}

}  // namespace minictk::cli
