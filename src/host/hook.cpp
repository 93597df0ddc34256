#include "minictk/host/hook.hpp"

#include <fmt/format.h>

#include "minictk/base/digest.hpp"
#include "minictk/base/error.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/process.hpp"

namespace minictk::host {
namespace {

// The hook ends any program with this status, if it is asked so.
bool is_taken_by_the_loader(const Path& hook) {
  constexpr int answer = 42;
  const os::Variables question{{"LD_AUDIT", hook.text()}, {"MINICTK_ACTIVE_OFFER", "?"}};
  return os::capture({"/bin/sh", "-c", ":"}, question).status == answer;
}

}  // namespace

std::optional<Path> find_hook(const store::Cache& cache) {
  const auto bytes = hook_bytes();
  if (bytes.empty()) return std::nullopt;
  const auto hook = cache.hooks() / fmt::format("{:016x}.so", content_hash(bytes));
  try {
    if (os::read_file(hook) != bytes) os::write_file(hook, bytes, os::Sync::yes);
  } catch (const Error&) {
    return std::nullopt;
  }
  return is_taken_by_the_loader(hook) ? std::optional(hook) : std::nullopt;
}

}  // namespace minictk::host
