#pragma once

#include "minictk/check/build_folder.hpp"
#include "minictk/host/system.hpp"

namespace minictk::check {

// Builds the programs of kernels/ as the user would, and runs what this machine can. Of a toolkit
// that is not for builds, it loads each library.
Checks self_test(const Setup& setup);
bool has_something_to_test(const toolkit::Toolkit& toolkit);
// The same, but nothing if it has passed before with this compiler, glibc, driver and flags.
Checks self_test_once(const Setup& setup, const std::optional<host::Driver>& driver,
                      bool ignore_earlier_pass);
// Why the self-test could not build anything, if so.
std::optional<std::string> why_untested(const Checks& checks);

struct Requirements {
  bool compiler = false;
  bool gpu = false;
};

// Makes a failure of a check that was skipped for want of something that is required.
Checks with_requirements(Checks checks, Requirements required);

}  // namespace minictk::check
