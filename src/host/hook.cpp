#include "minictk/host/hook.hpp"

#include <fmt/format.h>

#include "minictk/base/digest.hpp"
#include "minictk/base/error.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/process.hpp"

namespace minictk::host {
namespace {

std::optional<Path> as_file(std::string_view bytes, const store::Cache& cache) {
  if (bytes.empty()) return std::nullopt;
  return cache.put_among_hooks(fmt::format("{:016x}.so", content_hash(bytes)), bytes);
}

// The hook ends any program with this status, if it is asked so.
bool is_taken_by_the_loader(const Path& hook) {
  constexpr int answer = 42;
  const os::Variables question{{"LD_AUDIT", hook.text()}, {"MINICTK_ACTIVE_OFFER", "?"}};
  return os::capture({"/bin/sh", "-c", ":"}, question).status == answer;
}

}  // namespace

std::optional<Path> find_hook(const store::Cache& cache) {
  const auto hook = as_file(hook_bytes(), cache);
  return hook && is_taken_by_the_loader(*hook) ? hook : std::nullopt;
}

std::optional<unsigned> probe_driver(const Path& folder, os::Variables variables,
                                     const store::Cache& cache) {
  const auto probe = as_file(probe_bytes(), cache);
  if (!probe) return std::nullopt;
  // LD_PRELOAD cannot hold a path with a space. The loader starts its last library first.
  variables["LD_LIBRARY_PATH"] = fmt::format("{}:{}", folder.text(), cache.hooks().text());
  variables["LD_PRELOAD"] = probe->name() + ":libcuda.so.1";
  variables.erase("LD_AUDIT");
  // A GPU that nothing keeps awake takes seconds to start.
  return number_after(
      os::capture({"/bin/sh", "-c", ":"}, variables, std::chrono::seconds(5)).output, "\nanswer");
}

}  // namespace minictk::host
