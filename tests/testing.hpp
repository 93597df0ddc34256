#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include "minictk/base/error.hpp"
#include "minictk/base/text.hpp"

namespace minictk {

// "2: message; hint", or "no error".
template <class Work>
std::string error_of(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return std::to_string(static_cast<int>(error.kind())) + ": " + error.what() + "; " +
           error.hint();
  }
  return "no error";
}

}  // namespace minictk
