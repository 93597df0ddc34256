#pragma once

namespace minictk {

// For std::visit, which then refuses to compile until every alternative has its function.
template <class... Functions>
struct Overloaded : Functions... {  // NOLINT(misc-multiple-inheritance)
  using Functions::operator()...;
};
template <class... Functions>
Overloaded(Functions...) -> Overloaded<Functions...>;

}  // namespace minictk
