#include "minictk/cli/parser.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace minictk::cli {
namespace {

void declare(CLI::App& app, const Options& options) {
  for (const auto& option : options) {
    const auto names = option.letter != 0 ? fmt::format("-{},--{}", option.letter, option.name)
                                          : fmt::format("--{}", option.name);
    const auto help = option.variable.empty()
                          ? std::string(option.help)
                          : fmt::format("{} [{}]", option.help, option.variable);
    if (option.value.empty())
      app.add_flag(names, help)->disable_flag_override();
    else
      app.add_option(names, help)
          ->type_name(std::string(option.value))
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
}

std::map<std::string_view, CLI::App*> declare_commands(CLI::App& app, const Strings& words) {
  std::map<std::string_view, CLI::App*> parsers;
  for (const auto& entry : commands()) {
    const auto space = entry.name.find(' ');
    auto* parent = space == std::string_view::npos ? &app : parsers[entry.name.substr(0, space)];
    auto* parser = parsers[entry.name] = parent->add_subcommand(
        std::string(entry.name.substr(space + 1)), std::string(entry.summary));
    parser->footer("`minictk --help` lists the options of every command.");
    // Every start would otherwise pay for every command's options.
    if (!contains(words, entry.name.substr(space + 1))) continue;
    declare(*parser, entry.options);
    if (entry.operand.empty()) continue;
    parser->add_option("operand")->description(std::string(entry.operand))->type_name("");
  }
  return parsers;
}

void collect(const CLI::App& app, const Options& options, const os::Variables& variables,
             Arguments& arguments) {
  for (const auto& option : options)
    arguments.add(option, app.get_option(fmt::format("--{}", option.name))->results(), variables);
}

std::string suggestion(const Strings& words, const Command* command, const std::string& complaint) {
  Strings known;
  for (const auto& other : commands()) known.push_back(split(other.name, " ").back());
  for (const auto& options :
       {global_options(), command != nullptr ? command->options : Options()}) {
    for (const auto& option : options) known.push_back(fmt::format("--{}", option.name));
  }
  for (const auto& word : words) {
    const auto name = word.substr(0, word.find('='));
    const auto meant = contains(complaint, name) && !contains(known, name)
                           ? closest_match(name, known)
                           : std::nullopt;
    if (meant) return "did you mean '" + *meant + "'? ";
  }
  return "";
}

// An argument that was not understood may be an address with a password in it.
std::string without_addresses(const std::string& message) {
  auto words = split(message, " ");
  std::ranges::replace_if(
      words, [](const std::string& word) { return contains(word, "://"); }, "(an address)");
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
  const auto& run = *std::ranges::find(commands(), "run", &Command::name);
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
        (takes_a_value(*word, global_options()) || takes_a_value(*word, run.options)))
      ++word;
  }
  return {};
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
  const auto literal = take_literal_words(words);
  // CLI11 would take the next word for the value of "--cuda=".
  std::erase_if(words, [](const std::string& word) {
    return word.starts_with("--") && word.find('=') == word.size() - 1;
  });
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }

  CLI::App app(std::string(program_summary), "minictk");
  app.allow_windows_style_options(false)->fallthrough()->require_subcommand(0, 1);
  app.add_flag("-V,--version", wants_version, "Print the version; with -v, the libraries' too");
  declare(app, global_options());
  auto parsers = declare_commands(app, words);

  const auto identify = [&] {
    for (const auto& entry : commands()) {
      if (parsers[entry.name]->parsed()) command = &entry;
    }
    return fmt::format("see `minictk {}{}--help`", command != nullptr ? command->name : "",
                       command != nullptr ? " " : "");
  };
  try {
    app.parse(Strings(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    help = std::string(trim(app.help())) + "\n";
    return;
  } catch (const CLI::ParseError& error) {
    const auto hint = identify();
    throw Error(ErrorKind::request, without_addresses(error.what()),
                suggestion(words, command, error.what()) + hint);
  }
  const auto hint = identify();
  collect(app, global_options(), variables, arguments);
  if (wants_version) return;
  if (command == nullptr || command->run == nullptr) {
    Strings names;
    for (const auto* parser :
         (command != nullptr ? parsers[command->name] : &app)->get_subcommands({}))
      names.push_back(parser->get_name());
    throw Error(ErrorKind::request, "name a command: " + join(names, ", "),
                command != nullptr ? hint : "start with `minictk fetch --cuda 12.9`, or " + hint);
  }
  const auto& parser = *parsers[command->name];
  collect(parser, command->options, variables, arguments);
  if (!command->operand.empty()) arguments.operands = parser.get_option("operand")->results();
  arguments.operands.insert(arguments.operands.end(), literal.begin(), literal.end());
  check_operands(*command, arguments.operands, hint);
}

}  // namespace minictk::cli
