#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>
#include <thread>

#include "minictk/base/error.hpp"
#include "minictk/base/limits.hpp"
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

struct Child {
  pid_t id = 0;
  // An errno, if it could not be started.
  int failure = 0;
};

// Unlike posix_spawn, this has the kernel end the child with the calling thread, even after
// SIGKILL.
Child start(const Path& program, char** arguments, char** variables, int output) {
  std::array<int, 2> report{};
  if (::pipe2(report.data(), O_CLOEXEC) != 0) return {.failure = errno};
  const char* file = program.text().c_str();
  const auto parent = ::getpid();
  Child child{.id = ::fork()};
  if (child.id < 0) child.failure = errno;
  if (child.id == 0) {
    // Another thread may have held a lock, so only system calls are safe here.
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) ::_exit(127);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
      ::dup2(output, stream);
      ::fcntl(stream, F_SETFD, 0);
    }
    ::execve(file, arguments, variables);
    const int failure = errno;
    [[maybe_unused]] const auto written = ::write(report[1], &failure, sizeof failure);
    ::_exit(127);
  }
  ::close(report[1]);
  if (::read(report[0], &child.failure, sizeof child.failure) > 0) ::waitpid(child.id, nullptr, 0);
  ::close(report[0]);
  return child;
}

using Condition = std::function<bool()>;

std::string read_until_closed(int pipe, const Condition& may_go_on) {
  std::string output;
  std::array<char, 1U << 16U> buffer{};
  while (may_go_on()) {
    pollfd readable{.fd = pipe, .events = POLLIN, .revents = 0};
    if (::poll(&readable, 1, 50) <= 0) continue;
    const auto got = ::read(pipe, buffer.data(), buffer.size());
    if (got <= 0) break;
    if (output.size() < limits::document_bytes)
      output.append(buffer.data(), static_cast<std::size_t>(got));
  }
  return output;
}

// One that is stuck in the driver outlives even SIGKILL, so nothing waits for it after that.
std::optional<int> exit_status(pid_t child, const Condition& may_go_on) {
  int status = 0;
  for (std::chrono::microseconds pause(50);;
       pause = std::min(2 * pause, std::chrono::microseconds(20'000))) {
    const auto ended = ::waitpid(child, &status, WNOHANG);
    if (ended < 0) return 127;
    if (ended > 0) return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    if (!may_go_on()) break;
    std::this_thread::sleep_for(pause);
  }
  ::kill(child, was_interrupted() ? SIGTERM : SIGKILL);
  return std::nullopt;
}

volatile std::sig_atomic_t command_id = 0;

// The terminal sends its own signals to the command too.
void pass_on(int signal, siginfo_t* sent, void* /*context*/) {
  if (sent->si_code != SI_KERNEL) ::kill(command_id, signal);
}

}  // namespace

Path own_program() { return real_path(Path("/proc/self/exe")).value_or(Path()); }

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

std::optional<Outcome> capture_while(const Strings& command, const Variables& variables,
                                     const Condition& keeps_waiting) {
  const auto may_go_on = [&] { return !was_interrupted() && keeps_waiting(); };
  const auto program = find_program(command.front(), variables);
  if (!program) return Outcome{127, command.front() + ": not found"};
  std::array<int, 2> pipe{};
  if (::pipe2(pipe.data(), O_CLOEXEC) != 0)
    return Outcome{127, std::generic_category().message(errno)};
  const auto [child, failure] =
      start(*program, CStrings(command).get(), CStrings(variables).get(), pipe[1]);
  ::close(pipe[1]);

  auto output = read_until_closed(pipe[0], may_go_on);
  ::close(pipe[0]);
  if (failure != 0)
    return Outcome{127, program->text() + ": " + std::generic_category().message(failure)};
  const auto status = exit_status(child, may_go_on);
  Cancellation().check();
  if (!status) return std::nullopt;
  return Outcome{*status, std::move(output)};
}

void become(const Strings& command, const Variables& variables) {
  const auto& name = command.front();
  auto program = find_program(name, variables);
  if (!program && contains(name, "/") && exists(absolute(name))) program = absolute(name);
  if (!program)
    throw Error(ErrorKind::not_found, "command not found: " + program_name_in(name),
                "check its name and PATH");
  stop_catching_interrupts();
  // An ignored signal would stay ignored in the command.
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_DFL);
  ::execvpe(program->text().c_str(), CStrings(command).get(), CStrings(variables).get());
  throw Error(ErrorKind::not_executable, "cannot run " + program_name_in(name) + ": " +
                                             std::generic_category().message(errno));
}

void become_and_then(const Strings& command, const Variables& variables,
                     const std::function<void()>& afterwards) {
  command_id = ::fork();
  // A failure to start it is the child's to report.
  if (command_id == 0) ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (command_id <= 0) become(command, variables);
  struct sigaction action{};
  action.sa_sigaction = pass_on;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2})
    ::sigaction(signal, &action, nullptr);
  int status = 0;
  while (::waitpid(command_id, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status)) {
    std::signal(WTERMSIG(status), SIG_DFL);
    std::raise(WTERMSIG(status));
  }
  catch_interrupts();
  afterwards();
  std::exit(WEXITSTATUS(status));
}

}  // namespace minictk::os
