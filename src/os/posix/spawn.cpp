#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

#include "minictk/base/error.hpp"
#include "minictk/os/cancellation.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/process.hpp"

namespace minictk::os {
namespace {

// The null-ended array of pointers that exec takes.
class CStrings {
 public:
  explicit CStrings(Strings strings) : strings_(std::move(strings)) {}
  explicit CStrings(const Variables& variables) {
    for (const auto& [name, value] : variables) strings_.push_back(join({name, value}, "="));
  }

  char** get() {
    pointers_.clear();
    for (auto& text : strings_) pointers_.push_back(text.data());
    pointers_.push_back(nullptr);
    return pointers_.data();
  }

 private:
  Strings strings_;
  std::vector<char*> pointers_;
};

std::string read_until_closed(int pipe) {
  std::string output;
  std::array<char, 4096> buffer{};
  while (!was_interrupted()) {
    pollfd readable{.fd = pipe, .events = POLLIN, .revents = 0};
    if (::poll(&readable, 1, 50) <= 0) continue;
    const auto got = ::read(pipe, buffer.data(), buffer.size());
    if (got <= 0) break;
    output.append(buffer.data(), static_cast<std::size_t>(got));
  }
  return output;
}

}  // namespace

Strings arguments(int argc, char** argv) { return {argv + std::min(argc, 1), argv + argc}; }

Variables environment() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const auto equals = text.find('='); equals != std::string_view::npos) {
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

Outcome capture(const Strings& command, const Variables& variables) {
  const auto program = find_program(command.front(), variables);
  if (!program) return {127, command.front() + ": not found"};
  std::array<int, 2> pipe{};
  if (::pipe2(pipe.data(), O_CLOEXEC) != 0) return {127, std::generic_category().message(errno)};
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, pipe[1], STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, pipe[1], STDERR_FILENO);
  pid_t child = 0;
  const int failure = ::posix_spawn(&child, program->text().c_str(), &actions, nullptr,
                                    CStrings(command).get(), CStrings(variables).get());
  ::posix_spawn_file_actions_destroy(&actions);
  ::close(pipe[1]);

  Outcome outcome{.output = read_until_closed(pipe[0])};
  ::close(pipe[0]);
  if (failure != 0) return {127, program->text() + ": " + std::generic_category().message(failure)};
  if (was_interrupted()) ::kill(child, SIGTERM);
  int status = 0;
  ::waitpid(child, &status, 0);
  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  Cancellation().check();
  return outcome;
}

void become(const Strings& command, const Variables& variables) {
  const auto& name = command.front();
  auto program = find_program(name, variables);
  if (!program && contains(name, "/") && exists(absolute(name))) program = absolute(name);
  if (!program)
    throw Error(ErrorKind::not_found, "command not found: " + name, "check its name and PATH");
  stop_catching_interrupts();
  // An ignored signal would stay ignored in the command.
  std::signal(SIGPIPE, SIG_DFL);
  ::execvpe(program->text().c_str(), CStrings(command).get(), CStrings(variables).get());
  throw Error(ErrorKind::not_executable,
              "cannot run " + name + ": " + std::generic_category().message(errno));
}

}  // namespace minictk::os
