#pragma once

#include "minictk/host/system.hpp"

namespace minictk::select {

// Whether the forward-compatibility package can serve a machine. Nothing here does any I/O.

// What its libcuda says of itself.
struct DriverNote {
  cuda::Version cuda;
  // Of the kernel's module. They are no range.
  std::vector<unsigned> branches;

  // From bytes that begin at the note's JSON.
  static std::optional<DriverNote> parse(std::string_view bytes);
};

// Those that CUDA_VISIBLE_DEVICES leaves. All of them where it names them in a way that needs the
// driver.
std::vector<host::Gpu> visible_among(const std::vector<host::Gpu>& gpus,
                                     const os::Variables& variables);

// Each gives the reason against it, or nothing.

// Before anything is downloaded.
std::string why_gpus_refuse(const std::vector<host::Gpu>& visible, const cuda::Version& needed);
std::string why_package_refuses(const DriverNote& note, const host::Driver& driver,
                                const cuda::Version& needed);
// `answer` is that of `host::probe_driver`.
std::string why_probe_refuses(const std::optional<unsigned>& answer);

// Whether another try may well succeed, as when the GPU is only full or busy.
bool may_pass(const std::optional<unsigned>& answer);

}  // namespace minictk::select
