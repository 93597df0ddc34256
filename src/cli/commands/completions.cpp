#include <fmt/format.h>

#include <algorithm>

#include "minictk/cli/commands.hpp"

namespace minictk::cli {
namespace {

// The words that may follow `context`: a command's name, nothing, or an option that has choices.
struct Offer {
  std::string context;
  Strings words;
};

void add_names(const Options& options, Strings& words) {
  for (const auto& option : options) words.push_back(fmt::format("--{}", option.name));
}

// A longer name comes before the one that it begins with.
std::vector<Offer> offers_by_command() {
  auto all = commands();
  all.insert(all.begin(), Command{});
  std::vector<Offer> offers;
  for (const auto& command : all) {
    Offer offer{std::string(command.name), {}};
    for (const auto& other : commands()) {
      auto steps = split(other.name, " ");
      const auto last = steps.back();
      steps.pop_back();
      if (join(steps, " ") == command.name) offer.words.push_back(last);
    }
    if (command.operand == "SHELL") offer.words = {"bash", "zsh", "fish", "powershell"};
    add_names(command.options(), offer.words);
    add_names(global_options(), offer.words);
    offer.words.emplace_back("--help");
    offers.insert(offers.begin(), std::move(offer));
  }
  return offers;
}

// An option with no choices offers nothing, which leaves it to the shell's file names.
std::map<std::string, std::string_view> offers_by_option() {
  std::map<std::string, std::string_view> offers;
  auto all = global_options();
  for (const auto& command : commands())
    std::ranges::copy(command.options(), std::back_inserter(all));
  for (const auto& option : all) {
    if (!option.value.empty()) offers[fmt::format("--{}", option.name)] = option.choices;
  }
  return offers;
}

// Sets `offer` from `line` and `previous`, alike in bash and zsh.
std::string sh_cases() {
  std::string text = "  case \" $line \" in\n";
  for (const auto& [context, words] : offers_by_command())
    text += fmt::format("    {}) offer='{}' ;;\n", context.empty() ? "*" : "*' " + context + " '*",
                        join(words, " "));
  text += "  esac\n  case $previous in\n";
  for (const auto& [option, choices] : offers_by_option())
    text += fmt::format("    {}) offer='{}' ;;\n", option, choices);
  return text + "  esac\n";
}

std::string bash() {
  return "_minictk() {\n  local offer line=\"${COMP_WORDS[*]:0:COMP_CWORD}\" "
         "previous=${COMP_WORDS[COMP_CWORD - 1]}\n" +
         sh_cases() +
         "  mapfile -t COMPREPLY < <(compgen -W \"$offer\" -- "
         "\"${COMP_WORDS[COMP_CWORD]}\")\n}\ncomplete -o default -F _minictk minictk\n";
}

std::string zsh() {
  return "#compdef minictk\n_minictk() {\n  local offer line=\"${words[1,CURRENT-1]}\" "
         "previous=${words[CURRENT-1]}\n" +
         sh_cases() +
         "  compadd -- ${=offer} || _files\n}\nif [[ $funcstack[1] == _minictk ]]; then _minictk "
         "\"$@\"; else compdef _minictk minictk; fi\n";
}

std::string fish() {
  std::string text;
  const auto described = [](std::string_view help) { return replace_all(help, "'", "\\'"); };
  const auto add_options = [&](const Options& options, const std::string& condition) {
    for (const auto& option : options) {
      const auto value = option.choices.empty() ? std::string(option.value.empty() ? "" : " -r")
                                                : fmt::format(" -x -a '{}'", option.choices);
      text += fmt::format("complete -c minictk{} -l {}{} -d '{}'\n", condition, option.name, value,
                          described(option.help));
    }
  };
  add_options(global_options(), "");
  for (const auto& command : commands()) {
    const auto steps = split(command.name, " ");
    const auto before = steps.size() == 1 ? "__fish_use_subcommand"
                                          : "__fish_seen_subcommand_from " + steps.front();
    text += fmt::format("complete -c minictk -f -n '{}' -a {} -d '{}'\n", before, steps.back(),
                        described(command.summary));
    add_options(command.options(),
                fmt::format(" -n '__fish_seen_subcommand_from {}'", steps.back()));
  }
  return text;
}

std::string powershell() {
  std::string text =
      "Register-ArgumentCompleter -Native -CommandName minictk -ScriptBlock {\n  param($word, "
      "$ast, $cursor)\n"
      "  $line = ($ast.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor }) -join ' "
      "'\n  $offer = switch -Wildcard (\"$line \") {\n";
  for (const auto& [option, choices] : offers_by_option())
    text += fmt::format("    '* {} ' {{ '{}'; break }}\n", option, choices);
  for (const auto& [context, words] : offers_by_command())
    text += fmt::format("    '{}' {{ '{}'; break }}\n",
                        context.empty() ? "*" : "* " + context + " *", join(words, " "));
  return text + "  }\n  $offer -split ' ' | Where-Object { $_ -and $_.StartsWith($word) }\n}\n";
}

std::string script_for(const std::string& shell) {
  if (shell == "bash") return bash();
  if (shell == "zsh") return zsh();
  if (shell == "fish") return fish();
  if (shell == "powershell" || shell == "pwsh") return powershell();
  throw Error(ErrorKind::request, "there are no completions for " + in_quotes(shell),
              "name bash, zsh, fish or powershell");
}

}  // namespace

void run_completions(const Invocation& invocation) {
  const auto script = script_for(lower_case(invocation.arguments.operands.front()));
  invocation.report({{"text", script}}, script);
}

}  // namespace minictk::cli
