#pragma once

#include "minictk/select/context.hpp"

namespace minictk::select {

// The settings of the command that has made the exports, as they travel to `minictk supply`.

struct Carried {
  Settings settings;
  os::Variables variables;
  // Of the toolkit, which may be gone when a library is asked for.
  std::optional<cuda::Version> release = {};
};

// One word, with no password and no token in it.
std::string carried_text(const Context& context, const cuda::Version& release);

// Whether that text lacks a secret that only this command's flags have.
bool would_lose_a_secret(const Context& context);

// The variables that give a minictk inside the command of `run` this cache, these mirrors and
// --offline.
os::Variables variables_for_nested_minictk(const Context& context);

// `present` are the variables of the program that asks. They may have the secrets.
Carried read_carried(const os::Variables& present);

inline constexpr auto active_settings = "MINICTK_ACTIVE_SETTINGS";

}  // namespace minictk::select
