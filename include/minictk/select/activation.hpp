#pragma once

#include "minictk/select/compiler.hpp"
#include "minictk/select/context.hpp"
#include "minictk/select/environment.hpp"
#include "minictk/toolkit/formats.hpp"

// From a toolkit to the variables under which a build uses it.
namespace minictk::select {

struct Activated {
  Environment environment;
  toolkit::Exports exports;
};

// Before anything is downloaded.
void refuse_place_for(Context& context, toolkit::Format format);

// For checks, which say themselves what is wrong with it.
Activated activate_for_checks(Context& context, const toolkit::Toolkit& toolkit, Purpose purpose);
// For this machine's shells.
Activated activate(Context& context, const toolkit::Toolkit& toolkit);
// For a format that is read on another machine. With --prefix nothing is fetched.
toolkit::Exports activate_elsewhere(Context& context, toolkit::Format format);

// The whole environment in which `run` starts its command.
os::Variables variables_for_command(Context& context, const Activated& activated);

// Throws or warns if `program` is a tool of CUDA's that this toolkit cannot run.
void check_program(Context& context, const toolkit::Toolkit& toolkit, const std::string& program,
                   const os::Variables& variables);

// The command or the option that adds these components.
std::string how_to_add(const Context& context, const Strings& stems);

}  // namespace minictk::select
