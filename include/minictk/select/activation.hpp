#pragma once

#include "minictk/select/context.hpp"
#include "minictk/select/environment.hpp"
#include "minictk/select/tools.hpp"
#include "minictk/toolkit/formats.hpp"

// From a toolkit to the variables under which a build uses it.
namespace minictk::select {

struct Activated {
  Environment environment;
  toolkit::Exports exports;
  // As in `Surveyed`.
  Strings guarded = {};
};

// Before anything is downloaded.
void refuse_place_for(Context& context, toolkit::Format format);

// For checks, which say themselves what is wrong with it.
Activated activate_for_checks(Context& context, const toolkit::Toolkit& toolkit, Purpose purpose);
// Throws for a mismatch, and warns of the rest.
void heed(Context& context, cuda::Findings findings);
// For this machine's shells.
Activated activate(Context& context, const toolkit::Toolkit& toolkit);
// For a format that is read on another machine. With --prefix nothing is fetched.
toolkit::Exports activate_elsewhere(const Context& caller, toolkit::Format format);

// Throws, before anything is downloaded, for a program that neither the machine nor minictk has.
void refuse_unknown_program(Context& context, const std::string& program);

// The whole environment in which `run` starts its command.
os::Variables variables_for_command(Context& context, const Activated& activated);

// `program`, or the machine's own where it is a tool of CUDA's that this toolkit lacks. Throws if
// that cannot run, or would be another nvcc.
std::string program_to_run(Context& context, const toolkit::Toolkit& toolkit,
                           const std::string& program, const os::Variables& variables);

// The command or the option that adds these components.
std::string how_to_add(const Context& context, const Strings& stems);

}  // namespace minictk::select
