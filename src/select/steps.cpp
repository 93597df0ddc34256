#include "minictk/select/steps.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "minictk/base/path.hpp"

namespace minictk::select {
namespace {

void note_assignment(const std::string& word, os::Variables& variables) {
  const auto equals = word.find('=');
  if (equals == std::string::npos || word.starts_with('-')) return;
  variables[word.substr(0, equals)] = expanded(word.substr(equals + 1), variables);
}

// `step` has what the earlier steps have left.
Step past_launchers(const Strings& words, Step step) {
  auto word = words.begin();
  for (; word != words.end(); ++word) {
    const bool has_value = std::next(word) != words.end();
    if (*word == "-u" && has_value) {
      step.variables[*++word] = "";
    } else if (*word == "-C" && has_value) {
      step.folder = path_from(step.folder, *++word);
    } else if (contains(*word, "=")) {
      note_assignment(*word, step.variables);
    } else if (word->find_first_of("-0123456789") != 0 &&
               !contains({"env", "export", "nice", "time", "timeout", "nohup", "exec", "stdbuf",
                          "ccache", "sccache"},
                         name_of(*word))) {
      break;
    }
  }
  step.words.assign(word, words.end());
  return step;
}

// Null unless the words are those of a shell with -c.
const std::string* script_in(const Strings& words) {
  const auto option = std::ranges::find_if(words, [](const std::string& word) {
    return word.starts_with('-') && !word.starts_with("--") && word.ends_with('c');
  });
  const bool has_script = contains({"sh", "bash", "zsh"}, program_of(words)) &&
                          words.end() - option > 1 &&
                          (option - words.begin() == 1 || words[1].starts_with('-'));
  return has_script ? &*std::next(option) : nullptr;
}

// Gives each simple command's words. Each of && || ( ) stands between them as a command of its own.
// It heeds quotes and comments, and expands nothing.
class ScriptSplitter {
 public:
  std::vector<Strings> run(std::string_view script) {
    while (!script.empty()) script.remove_prefix(std::min(take(script), script.size()));
    for (auto& words : commands_) {
      std::erase(words, "");
      words.erase(std::ranges::find_if(words, is_redirection), words.end());
    }
    std::erase(commands_, Strings());
    return std::move(commands_);
  }

 private:
  static bool is_redirection(const std::string& word) {
    return word.starts_with('>') || word.starts_with("2>");
  }

  // Gives the number of letters that it has taken.
  std::size_t take(std::string_view rest) {
    auto& word = commands_.back().back();
    const char letter = rest.front();
    if (letter == '\\' && quote_ != '\'' && rest.size() > 1 &&
        contains("\"();\n", rest.substr(1, 1))) {
      if (rest[1] != '\n') word += rest[1];
      return 2;
    }
    if (letter == quote_ || (quote_ == 0 && (letter == '"' || letter == '\''))) {
      quote_ = quote_ == 0 ? letter : '\0';
      return 1;
    }
    if (quote_ == 0 && (substitutions_ > 0 || word.ends_with('$'))) {
      if (letter == '(') ++substitutions_;
      if (letter == ')' && substitutions_ > 0) {
        --substitutions_;
        word += letter;
        return 1;
      }
    }
    if (quote_ == 0 && substitutions_ == 0) return take_unquoted(rest);
    word += letter;
    return 1;
  }

  std::size_t take_unquoted(std::string_view rest) {
    if (rest.front() == '#' && commands_.back().back().empty()) return rest.find('\n');
    for (const std::string_view sign : {"&&", "||", "(", ")"}) {
      if (!rest.starts_with(sign)) continue;
      commands_.push_back({std::string(sign)});
      commands_.emplace_back(1);
      return sign.size();
    }
    if (contains(";&|\n", rest.substr(0, 1)))
      commands_.emplace_back(1);
    else if (rest.front() == ' ' || rest.front() == '\t')
      commands_.back().emplace_back();
    else
      commands_.back().back() += rest.front();
    return 1;
  }

  std::vector<Strings> commands_ = std::vector<Strings>(1, Strings(1));
  char quote_ = 0;
  // How many $( are open.
  int substitutions_ = 0;
};

class ScriptFollower {
 public:
  explicit ScriptFollower(Step start) : shells_{std::move(start)} {}

  std::vector<Step> run(std::vector<Strings> commands) {
    for (auto& words : commands) {
      if (!take_sign(words.front())) take_command(past_keywords(std::move(words)));
    }
    return std::move(steps_);
  }

 private:
  bool take_sign(const std::string& word) {
    if (word == "(") shells_.push_back(shells_.back());
    if (word == ")" && shells_.size() > 1) shells_.pop_back();
    if (word == "&&") next_may_be_skipped_ = last_may_fail_;
    if (word == "||") next_may_be_skipped_ = true;
    return contains({"(", ")", "&&", "||"}, word);
  }

  Strings past_keywords(Strings words) {
    if (words.front() == "if" || words.front() == "case") ++conditions_;
    if ((words.front() == "fi" || words.front() == "esac") && conditions_ > 0) --conditions_;
    if (contains({"for", "case", "fi", "esac", "done", "}"}, words.front())) return {};
    const auto is_keyword = [](const std::string& word) {
      return contains({"if", "then", "elif", "else", "while", "do", "{", "!"}, word);
    };
    words.erase(words.begin(), std::ranges::find_if_not(words, is_keyword));
    return words;
  }

  void take_command(const Strings& words) {
    auto& shell = shells_.back();
    auto step = past_launchers(words, shell);
    const auto program = program_of(words);
    step.is_conditional = std::exchange(next_may_be_skipped_, false) || conditions_ > 0;
    last_may_fail_ = step.is_conditional || contains({"[", "[[", "test"}, program);
    if (program == "unset") {
      for (const auto& name : std::span(words).subspan(1)) step.variables[name] = "";
    }
    if (program == "export" || program == "unset" || step.words.empty())
      keep_variables_of(std::move(step));
    else if (program == "cd" && words.size() == 2 && !step.is_conditional)
      shell.folder = path_from(shell.folder, words[1] == "$PWD" ? "" : words[1]);
    else
      steps_.push_back(std::move(step));
  }

  // Nothing is known of one that may or may not have changed.
  void keep_variables_of(Step step) {
    auto& known = shells_.back().variables;
    if (!step.is_conditional)
      known = std::move(step.variables);
    else
      std::erase_if(known,
                    [&](const auto& one) { return step.variables.get(one.first) != one.second; });
  }

  // The script's own, and each subshell that is open.
  std::vector<Step> shells_;
  std::vector<Step> steps_;
  int conditions_ = 0;
  bool last_may_fail_ = false;
  bool next_may_be_skipped_ = false;
};

}  // namespace

std::vector<Step> steps_of(const Strings& command, const os::Variables& already_set) {
  auto start = past_launchers(command, {.words = {}, .variables = already_set});
  if (start.words.empty()) return {};
  const auto* script = script_in(start.words);
  if (script == nullptr) return {std::move(start)};
  auto commands = ScriptSplitter().run(*script);
  start.words.clear();
  return ScriptFollower(std::move(start)).run(std::move(commands));
}

std::vector<Strings> steps_in(const Strings& command) {
  std::vector<Strings> steps;
  for (auto& step : steps_of(command)) steps.push_back(std::move(step.words));
  return steps;
}

std::string program_of(const Strings& words) {
  return words.empty() ? "" : replace_all(name_of(words.front()), ".exe", "");
}

std::string path_from(const std::string& folder, const std::string& path) {
  if (path.empty()) return folder;
  return is_absolute(path) || folder == "." ? path : folder + "/" + path;
}

std::string expanded(const std::string& text, const os::Variables& variables) {
  constexpr auto letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  // Linux passes on no longer variable.
  constexpr std::size_t longest = 1U << 17U;
  std::string result;
  std::size_t copied = 0;
  for (auto at = text.find('$'); at != std::string::npos; at = text.find('$', at + 1)) {
    const bool has_braces = text[at + 1] == '{';
    const auto start = at + (has_braces ? 2 : 1);
    const auto end = std::min(text.find_first_not_of(letters, start), text.size());
    const auto known = variables.find(text.substr(start, end - start));
    // A default, as in ${NAME:-}, is not needed for one that is set.
    const auto close = has_braces && text.compare(end, 2, ":-") == 0 ? text.find('}', end) : end;
    if (known == variables.end() || result.size() > longest || close == std::string::npos ||
        (has_braces && text[close] != '}'))
      continue;
    result.append(text, copied, at - copied).append(known->second);
    copied = close + (has_braces ? 1 : 0);
    at = copied - 1;
  }
  return result.append(text, copied);
}

std::string value_of(const Strings& words, const std::string& letter, const std::string& name) {
  for (std::size_t i = 1; i < words.size(); ++i) {
    const auto& word = words[i];
    if ((word == letter || word == name) && i + 1 < words.size()) return words[i + 1];
    if (!name.empty() && word.starts_with(name + "=")) return word.substr(name.size() + 1);
    if (letter.size() == 2 && word.starts_with(letter)) return word.substr(2);
  }
  return "";
}

}  // namespace minictk::select
