#include "minictk/archive/libraries.hpp"
#include "minictk/check/project_code.hpp"
#include "minictk/cli/help.hpp"
#include "minictk/cli/output.hpp"
#include "minictk/cli/parser.hpp"
#include "minictk/net/transfer.hpp"
#include "minictk/os/machine.hpp"

namespace {

using namespace minictk;

// `run` keeps the low exit codes for its command.
constexpr int run_failed = 125;
constexpr int interrupted = 130;

void print_version(const cli::Invocation& invocation) {
  auto libraries = archive::library_versions();
  libraries.push_back(net::library_versions());
  const auto details = invocation.arguments.verbose ? join(libraries, "\n") + "\n" : "";
  invocation.report({{"version", MINICTK_VERSION}, {"libraries", libraries}},
                    "minictk " MINICTK_VERSION "\n" + details);
}

// For a bare `minictk`. A script that has lost its arguments must still fail.
int show_help_as_error(const os::Variables& variables, cli::Console& console) {
  const auto help = cli::overview_text(cli::Terminal::of(os::Stream::errors, variables));
  console.note(std::string(trim(help)));
  return static_cast<int>(ErrorKind::request);
}

bool makes_checks(const cli::Command* command) {
  const auto run = command != nullptr ? command->run : nullptr;
  return run == cli::run_fetch || run == cli::run_test || run == cli::run_doctor;
}

void carry_out(const cli::CommandLine& line, const os::Variables& variables, cli::Console& console,
               select::Context& context) {
  using Verbosity = cli::Console::Verbosity;
  if (line.arguments.verbose) console.set_verbosity(Verbosity::verbose);
  if (line.arguments.quiet) console.set_verbosity(Verbosity::quiet);
  const cli::Invocation invocation{line.arguments, variables, console, context};
  if (line.wants_help)
    cli::print(cli::help_text(line.command, cli::Terminal::of(os::Stream::output, variables)));
  else if (line.wants_version)
    print_version(invocation);
  else
    line.command->run(invocation);
}

}  // namespace

int main(int argc, char** argv) {
  os::prepare_process();
  os::catch_interrupts();
  auto variables = os::environment();
  cli::Console console(variables);
  cli::CommandLine line;
  select::Context context(line.arguments, variables, console);
  int status = 0;
  try {
    line.parse(os::arguments(argc, argv), variables);
    if (line.typed.empty()) return show_help_as_error(variables, console);
    if (makes_checks(line.command)) variables = check::without_relative_entries(variables);
    carry_out(line, variables, console, context);
  } catch (const Error& error) {
    console.error(error.what(), error.hint());
    status = static_cast<int>(error.kind());
  } catch (const os::Cancelled& cancelled) {
    console.error(cancelled.what(), "run the command again to resume");
    status = interrupted;
  } catch (const std::bad_alloc&) {
    console.error("out of memory", "allow it more, or try --jobs 1");
    status = static_cast<int>(ErrorKind::machine);
  } catch (const std::exception& error) {
    console.error(error.what(), "if this machine is short of threads, try --jobs 1");
    status = static_cast<int>(ErrorKind::machine);
  }
  if (os::was_interrupted()) os::exit_as_interrupted();
  const bool is_run = line.command != nullptr && line.command->run == cli::run_run;
  return is_run && status > 0 && status < run_failed ? run_failed : status;
}
