#include "minictk/os/process.hpp"

#include <cstdio>

#include "minictk/base/error.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::os {
namespace {

// Backslashes are special only before a quote, the closing one included.
std::string in_windows_quotes(const std::string& argument, std::string_view escaped_quote) {
  std::string text = "\"";
  std::size_t backslashes = 0;
  for (const char c : argument) {
    if (c == '"')
      text.append(backslashes, '\\').append(escaped_quote);
    else
      text += c;
    backslashes = c == '\\' ? backslashes + 1 : 0;
  }
  return text.append(backslashes, '\\') + '"';
}

}  // namespace

bool VariableOrder::operator()(const std::string& a, const std::string& b) const {
  return is_windows ? lower_case(a) < lower_case(b) : a < b;
}

std::string Variables::get(const std::string& name) const {
  const auto found = find(name);
  return found == end() ? "" : found->second;
}

Strings Variables::list(const std::string& name) const { return split(get(name), list_separator); }

std::optional<Path> find_program(const std::string& name, const Variables& variables) {
  Strings endings = is_windows ? Strings{".exe", ".com", ".cmd", ".bat"} : Strings{};
  if (!is_windows || contains(name_of(name), ".")) endings.emplace_back();
  const bool has_folder = name.find_first_of(is_windows ? "/\\" : "/") != std::string::npos;
  for (const auto& folder : has_folder ? Strings{""} : variables.list("PATH")) {
    for (const auto& ending : endings) {
      auto candidate = (has_folder ? absolute(name) : absolute(folder) / name) + ending;
      const auto found = info_behind(candidate);
      if (found && found->type == FileInfo::Type::file && (is_windows || found->executable))
        return candidate;
    }
  }
  return std::nullopt;
}

std::string program_name_in(const std::string& word) {
  const auto end = word.find_first_of("= \t\r\n");
  return unless_an_address(end == std::string::npos ? word : word.substr(0, end + 1) + "...");
}

std::string windows_command_line(const Strings& command) {
  Strings words;
  for (const auto& argument : command) {
    const bool is_plain =
        !argument.empty() && argument.find_first_of(" \t\n\v\"") == std::string::npos;
    words.push_back(is_plain ? argument : in_windows_quotes(argument, "\\\""));
  }
  return join(words, " ");
}

std::string batch_command_line(const Strings& command) {
  Strings words;
  for (const auto& argument : command) {
    if (argument.find_first_of("%\r\n") != std::string::npos) {
      throw Error(ErrorKind::not_executable,
                  "a batch file would run one of these arguments as code",
                  "leave % and line breaks out of its arguments");
    }
    const bool is_plain =
        !argument.empty() && argument.find_first_of(" \t\"&|<>^()!,;=") == std::string::npos;
    words.push_back(is_plain ? argument : in_windows_quotes(argument, "\"\""));
  }
  return "cmd.exe /d /v:off /s /c \"" + join(words, " ") + "\"";
}

void read_standard_input(const std::function<void(std::string_view)>& use) {
  std::string piece(1U << 16U, '\0');
  while (const auto size = std::fread(piece.data(), 1, piece.size(), stdin))
    use(std::string_view(piece).substr(0, size));
  if (std::ferror(stdin) != 0) throw Error(ErrorKind::machine, "cannot read stdin");
}

Outcome capture(const Strings& command, const Variables& variables, std::chrono::seconds timeout) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + timeout;
  if (auto outcome = capture_while(command, variables, [&] { return Clock::now() < deadline; }))
    return std::move(*outcome);
  return {124, command.front() + " did not end within " + std::to_string(timeout.count()) + " s"};
}

}  // namespace minictk::os
