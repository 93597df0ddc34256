#include "minictk/host/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "minictk/os/filesystem.hpp"

namespace minictk::host {
namespace {

using Twins = std::pair<std::string_view, std::string_view>;
constexpr std::array driver_twins = {Twins{"clang", "clang++"}, Twins{"gcc", "g++"},
                                     Twins{"cc", "c++"}};

std::string with_last_replaced(std::string name, std::string_view from, std::string_view to) {
  return name.replace(name.rfind(from), from.size(), to);
}

}  // namespace

std::string family_name(Compiler::Family family) {
  if (family == Compiler::Family::msvc) return "MSVC";
  return family == Compiler::Family::gcc ? "GCC" : "Clang";
}

std::string Compiler::description() const {
  return fmt::format("{} {} ({})", family_name(family), version, os::native(path));
}

std::string Compiler::toolset() const {
  const auto steps = split(path.text(), "/");
  const auto msvc = std::ranges::find(steps, "MSVC");
  return family == Family::msvc && steps.end() - msvc > 2 ? *(msvc + 1) : "";
}

std::string c_driver_name(const std::string& name) {
  for (const auto& [c, cxx] : driver_twins) {
    if (contains(name, cxx)) return with_last_replaced(name, cxx, c);
  }
  return name;
}

std::string cxx_driver_name(const std::string& name) {
  if (contains(name, "++")) return name;
  for (const auto& [c, cxx] : driver_twins) {
    if (contains(name, c)) return with_last_replaced(name, c, cxx);
  }
  return name;
}

}  // namespace minictk::host
