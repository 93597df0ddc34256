#include "minictk/toolkit/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "minictk/base/digest.hpp"
#include "minictk/base/json.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::toolkit {
namespace {

constexpr auto formats = std::to_array<std::pair<std::string_view, Format>>({
    {"sh", Format::sh},
    {"bash", Format::sh},
    {"zsh", Format::sh},
    {"fish", Format::fish},
    {"powershell", Format::powershell},
    {"pwsh", Format::powershell},
    {"cmd", Format::cmd},
    {"github", Format::github},
    {"json", Format::json},
    {"dotenv", Format::dotenv},
    {"dockerfile", Format::dockerfile},
    {"cibuildwheel", Format::cibuildwheel},
});

bool is_ascii(const std::string& text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

std::string in_sh_quotes(const std::string& text) {
  return "'" + replace_all(text, "'", R"('\'')") + "'";
}

const std::string& on_one_line(const Export& variable) {
  if (variable.value.find_first_of("\r\n") == std::string::npos) return variable.value;
  throw Error(ErrorKind::request,
              variable.name + " holds a line break, which this format cannot express",
              "take it out of the variable, or use another --format");
}

// Git Bash wants its PATH as /c/..., and hands other variables to Windows programs as they are.
std::string for_git_bash(const Export& variable) {
  auto value = replace_all(variable.value, "\\", "/");
  if (variable.name != "PATH") return value;
  auto entries = split(value, ";");
  for (auto& entry : entries) {
    if (entry.size() > 1 && entry[1] == ':')
      entry.replace(0, 2, "/" + lower_case(entry.substr(0, 1)));
  }
  return join(entries, ":");
}

std::string sh_line(const Export& variable) {
  if (variable.unsets()) return "unset " + variable.name;
  return fmt::format("export {}={}", variable.name,
                     in_sh_quotes(os::is_windows ? for_git_bash(variable) : variable.value));
}

std::string fish_line(const Export& variable) {
  if (variable.unsets()) return fmt::format("set -e {};", variable.name);
  return fmt::format("set -gx {} '{}';", variable.name,
                     replace_all(replace_all(variable.value, "\\", "\\\\"), "'", "\\'"));
}

std::string powershell_line(const Export& variable) {
  // Bytes survive whatever code page PowerShell decodes this with, and its taking ‘ and ’ for '.
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~'; };
  if (!std::ranges::all_of(variable.value, is_plain)) {
    Strings bytes;
    for (const char c : variable.value)
      bytes.push_back(std::to_string(static_cast<unsigned char>(c)));
    return fmt::format("$env:{} = [Text.Encoding]::UTF8.GetString([byte[]]({}))", variable.name,
                       join(bytes, ","));
  }
  if (variable.unsets()) return fmt::format("$env:{} = $null", variable.name);
  return fmt::format("$env:{} = '{}'", variable.name, replace_all(variable.value, "'", "''"));
}

// For a batch file. A quote in PATH means nothing to Windows, while one among flags does.
std::string cmd_line(const Export& variable) {
  std::string text;
  // Each quote in the value ends the protection of those around it, or begins it again.
  bool is_protected = true;
  for (const char c : on_one_line(variable)) {
    if (c == '"' && variable.name == "PATH") continue;
    if (c == '"') is_protected = !is_protected;
    if (c == '%') text += '%';
    if (!is_protected && std::string_view("^&|<>()").find(c) != std::string_view::npos) text += '^';
    text += c;
  }
  return fmt::format("set \"{}={}\"", variable.name, text);
}

// cmd reads each line of a batch file in the console's code page, which is rarely UTF-8.
std::string in_utf8_code_page(const std::string& batch) {
  return R"(for /f "tokens=2 delims=:." %%c in ('chcp') do set "MINICTK_CODE_PAGE=%%c"
chcp 65001 >nul
)" + batch +
         R"(chcp %MINICTK_CODE_PAGE% >nul
set "MINICTK_CODE_PAGE="
)";
}

std::string github_line(const Export& variable) {
  if (variable.value.find_first_of("\r\n") == std::string::npos)
    return variable.name + "=" + variable.value;
  // A value cannot contain its own digest.
  return fmt::format("{0}<<{1}\n{2}\n{1}", variable.name, Sha256::of(variable.value).hex(),
                     variable.value);
}

// For a place between double quotes. No root has a $ or a backtick.
std::string escaped(const std::string& text, Format format) {
  auto result = replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"");
  if (format != Format::cibuildwheel) return result;
  // Even there, cibuildwheel's parser takes ' for a quote, and <( or >( for a command.
  result = replace_all(result, "'", R"("\'")");
  result = replace_all(result, "<(", R"(<""()");
  return replace_all(result, ">(", R"(>""()");
}

// The other machine's old value follows ours, with no empty element where it has none.
std::string elsewhere_value(const Export& variable, Format format,
                            const std::string& old_value_if_any) {
  const std::string separator = os::is_windows && !variable.value.starts_with('/') ? ";" : ":";
  const auto ours =
      variable.prepended.empty() ? variable.value : join(variable.prepended, separator);
  auto text = escaped(ours, format);
  if (!variable.prepended.empty())
    text += variable.name == "PATH" ? separator + "$PATH" : old_value_if_any;
  return fmt::format("{}=\"{}\"", variable.name, text);
}

// A default holds only digits, letters and marks that mean nothing between double quotes.
std::string default_line(const Export& variable, Format format) {
  const auto value = fmt::format("${{{}:-{}}}", variable.name, variable.value);
  if (format == Format::dockerfile) return fmt::format("ENV {}=\"{}\"", variable.name, value);
  return fmt::format("{}=\"$(sh -c 'printf %s \"{}\"')\"", variable.name, value);
}

std::string line_of(const Export& variable, Format format) {
  if (variable.is_default && (format == Format::dockerfile || format == Format::cibuildwheel))
    return default_line(variable, format);
  const auto if_any =
      fmt::format("${{{0}:+{1}${0}}}", variable.name, variable.is_list_of_flags ? ' ' : ':');
  switch (format) {
    case Format::sh: return sh_line(variable);
    case Format::fish: return fish_line(variable);
    case Format::powershell: return powershell_line(variable);
    case Format::cmd: return cmd_line(variable);
    case Format::github: return github_line(variable);
    case Format::dockerfile: return "ENV " + elsewhere_value(variable, format, if_any);
    // cibuildwheel's own parser knows no ${NAME:+...}, but it does run commands.
    case Format::cibuildwheel:
      return elsewhere_value(variable, format, fmt::format("$(sh -c 'printf %s \"{}\"')", if_any));
    default: return variable.name + "=" + on_one_line(variable);
  }
}

}  // namespace

Format parse_format(std::string_view name) {
  Strings names;
  for (const auto& [known, format] : formats) {
    if (known == lower_case(name)) return format;
    names.emplace_back(known);
  }
  throw Error(ErrorKind::request, "unknown format " + in_quotes(name),
              "the formats are " + join(names, ", "));
}

bool is_for_elsewhere(Format format) {
  return format == Format::dotenv || format == Format::dockerfile || format == Format::cibuildwheel;
}

void refuse_root_for(Format format, const std::string& root) {
  const std::string hint = "name another folder with --prefix or --cache-dir, or another --format";
  if (format != Format::sh && format != Format::fish && !is_utf8(root)) {
    throw Error(ErrorKind::request,
                fmt::format("this format cannot express {}, which is not UTF-8", in_quotes(root)),
                hint);
  }
  // Quotes cannot help, since GitLab and Docker keep them as part of the value.
  if (format == Format::dotenv && (contains(root, " #") || root.ends_with(' '))) {
    throw Error(ErrorKind::request,
                fmt::format("dotenv cannot express {}: its readers drop \" #\" with all that "
                            "follows, and a space at the end",
                            in_quotes(root)),
                hint);
  }
}

std::string render(const Exports& exports, Format format) {
  const auto root = std::ranges::find(exports, "CUDA_PATH", &Export::name);
  if (root != exports.end()) refuse_root_for(format, root->value);
  if (format == Format::json) {
    auto json = Json::object();
    for (const auto& variable : exports) json[variable.name] = variable.value;
    return json_text(json);
  }
  Strings lines;
  for (const auto& variable : exports) {
    const bool is_left_out = format == Format::github
                                 ? variable.name == "PATH"
                                 : is_for_elsewhere(format) && variable.value.empty();
    if (!is_left_out) lines.push_back(line_of(variable, format));
  }
  const auto text = join(lines, format == Format::cibuildwheel ? " " : "\n") + "\n";
  const bool needs_code_page =
      format == Format::cmd && root != exports.end() && !is_ascii(root->value);
  return needs_code_page ? in_utf8_code_page(text) : text;
}

std::string github_path_lines(const Exports& exports) {
  std::string lines;
  for (const auto& variable : exports) {
    if (variable.name != "PATH") continue;
    // The runner prepends each line, so the last ends up first.
    for (const auto& folder : variable.prepended) lines.insert(0, folder + "\n");
  }
  return lines;
}

std::string shell_word(const std::string& text) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyz0123456789_-+.,/:=@";
  return !text.empty() && lower_case(text).find_first_not_of(plain) == std::string::npos
             ? text
             : in_sh_quotes(text);
}

bool is_utf8(const std::string& text) {
  if (is_ascii(text)) return true;
  try {
    return !Json(text).dump().empty();
  } catch (const Json::type_error&) {
    return false;
  }
}

}  // namespace minictk::toolkit
