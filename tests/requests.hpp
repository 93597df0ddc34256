#pragma once

#include "minictk/cli/parser.hpp"
#include "minictk/select/choose.hpp"
#include "samples.hpp"

namespace minictk::select {

inline cuda::Platform linux_64() { return cuda::Platform::parse("linux-64"); }

// Each but `variables` and `found` is written as on a command line or in the file.
struct Given {
  std::string flags = {};
  os::Variables variables = {};
  std::string toml = {};
  std::string lock = {};
  std::string prefix = {};
  Answers found = {};
};

inline Settings settings_of(const std::string& flags, const os::Variables& variables = {}) {
  cli::CommandLine line;
  line.parse(split("lock " + flags, " "), variables);
  return static_cast<const Settings&>(line.arguments);
}

inline cuda::Tree answer_to(const std::string& flags) {
  const auto settings = settings_of(flags);
  const auto line = cuda::Version::of({12, 9});
  const auto request = settings.to_request(linux_64(), subset_of(settings.subsets), {line, line});
  return cuda::resolve(request, {manifest_of({12, 9, 0}, "cuda_cccl cuda_nvrtc libcublas")}).tree;
}

inline project::LockFile lock_of(const std::string& flags) {
  const project::LockFile lock{
      settings_of(flags).as_locked(), {answer_to(flags)}, contains(flags, "--slim")};
  return project::LockFile::parse(lock.to_text(), "lock");
}

inline Facts facts_of(const Given& given) {
  Facts facts{.settings = settings_of(given.flags, given.variables),
              .machine = linux_64(),
              .lock_path = Path("/project/minictk.lock"),
              .file = project::ProjectFile::parse(given.toml, "toml"),
              .found = given.found,
              .architecture_variables = given.variables};
  if (!given.lock.empty()) facts.lock = lock_of(given.lock);
  if (!given.prefix.empty()) facts.prefix = answer_to(given.prefix);
  return facts;
}

inline Answers machine_with(unsigned driver_major, unsigned gpu) {
  return {.driver = host::Driver{"580", cuda::Version::of({driver_major, 9})},
          .gpus = {{"A GPU", gpu}}};
}

}  // namespace minictk::select
