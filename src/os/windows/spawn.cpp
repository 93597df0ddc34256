#include <array>
#include <cwchar>
#include <mutex>

#include "minictk/os/cancellation.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/process.hpp"
#include "win32.hpp"
// shellapi.h needs the types of windows.h.
#include <shellapi.h>

#include "minictk/base/limits.hpp"

namespace minictk::os {
namespace {

// Null if the program did not start. With no `output` it shares this process's streams.
HANDLE start(Path program, Strings command, const Variables& variables, HANDLE output) {
  command.front() = native(program);
  const auto name = lower_case(program.name());
  const bool is_batch = name.ends_with(".bat") || name.ends_with(".cmd");
  if (is_batch) program = absolute(variables.get("SystemRoot") + "/System32/cmd.exe");
  auto line = widen(is_batch ? batch_command_line(command) : windows_command_line(command));
  std::wstring block;
  for (const auto& [key, value] : variables)
    block.append(widen(join({key, value}, "="))).push_back(L'\0');
  block.push_back(L'\0');

  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
  startup.hStdOutput = output != nullptr ? output : GetStdHandle(STD_OUTPUT_HANDLE);
  startup.hStdError = output != nullptr ? output : GetStdHandle(STD_ERROR_HANDLE);
  PROCESS_INFORMATION started{};
  if (!CreateProcessW(widen(native(program)).c_str(), line.data(), nullptr, nullptr, TRUE,
                      CREATE_UNICODE_ENVIRONMENT, block.data(), nullptr, &startup, &started)) {
    return nullptr;
  }
  CloseHandle(started.hThread);
  return started.hProcess;
}

DWORD wait_for(HANDLE process) {
  DWORD status = 0;
  WaitForSingleObject(process, INFINITE);
  GetExitCodeProcess(process, &status);
  CloseHandle(process);
  return status;
}

// False if the time ran out first.
bool read_until_ended(HANDLE pipe, HANDLE process, const std::function<bool()>& keeps_waiting,
                      std::string& output) {
  std::array<char, 4096> buffer{};
  for (bool has_ended = false; !was_interrupted() && keeps_waiting();) {
    DWORD got = 0;
    if (PeekNamedPipe(pipe, nullptr, 0, nullptr, &got, nullptr) && got > 0 &&
        ReadFile(pipe, buffer.data(), static_cast<DWORD>(buffer.size()), &got, nullptr)) {
      if (output.size() < limits::document_bytes) output.append(buffer.data(), got);
    } else if (has_ended) {
      return true;
    } else {
      has_ended = WaitForSingleObject(process, 10) == WAIT_OBJECT_0;
    }
  }
  return false;
}

BOOL WINAPI leave_to_the_command(DWORD /*event*/) { return TRUE; }

}  // namespace

Strings arguments(int /*argc*/, char** /*argv*/) {
  int count = 0;
  wchar_t** words = CommandLineToArgvW(GetCommandLineW(), &count);
  Strings list;
  for (int i = 1; i < count; ++i) list.push_back(narrow(words[i]));
  LocalFree(static_cast<void*>(words));
  return list;
}

Variables environment() {
  Variables variables;
  wchar_t* block = GetEnvironmentStringsW();
  for (const wchar_t* entry = block; *entry != 0; entry += std::wcslen(entry) + 1) {
    const auto text = narrow(entry);
    // The names of the drives' current folders begin with "=".
    const auto equals = text.find('=', 1);
    variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  FreeEnvironmentStringsW(block);
  return variables;
}

std::optional<Outcome> capture_while(const Strings& command, const Variables& variables,
                                     const std::function<bool()>& keeps_waiting) {
  const auto program = find_program(command.front(), variables);
  if (!program) return Outcome{127, command.front() + ": not found"};
  HANDLE reading = nullptr;
  HANDLE process = nullptr;
  Outcome outcome{127, ""};
  {
    // A program that another thread started meanwhile would inherit the pipe and hold it open.
    static std::mutex starting;
    const std::scoped_lock lock(starting);
    HANDLE writing = nullptr;
    if (!CreatePipe(&reading, &writing, nullptr, 0)) return Outcome{127, last_error_text()};
    SetHandleInformation(writing, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    process = start(*program, command, variables, writing);
    if (process == nullptr) outcome.output = last_error_text();
    CloseHandle(writing);
  }
  bool was_killed = false;
  if (process != nullptr && read_until_ended(reading, process, keeps_waiting, outcome.output)) {
    outcome.status = static_cast<int>(wait_for(process));
  } else if (process != nullptr) {
    TerminateProcess(process, 1);
    CloseHandle(process);
    was_killed = true;
  }
  CloseHandle(reading);
  Cancellation().check();
  if (was_killed) return std::nullopt;
  return outcome;
}

void become(const Strings& command, const Variables& variables) {
  const auto& name = command.front();
  const auto program = find_program(name, variables);
  if (!program)
    throw Error(ErrorKind::not_found, "command not found: " + program_name_in(name),
                "check its name and PATH");
  stop_catching_interrupts();
  SetConsoleCtrlHandler(leave_to_the_command, TRUE);
  HANDLE process = start(*program, command, variables, nullptr);
  if (process == nullptr) {
    const auto reason = last_error_text();
    throw Error(ErrorKind::not_executable, "cannot run " + program_name_in(name) + ": " + reason);
  }
  ExitProcess(wait_for(process));
}

// Only a toolkit for Linux is on demand, and has anything to do afterwards.
void become_and_then(const Strings& command, const Variables& variables,
                     const std::function<void()>& /*afterwards*/) {
  become(command, variables);
}

Path own_program() { return {}; }

}  // namespace minictk::os
