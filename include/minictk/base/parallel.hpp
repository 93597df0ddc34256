#pragma once

#include <cstddef>
#include <functional>

namespace minictk {

// Calls `work` for each index below `count`, in order, on up to `threads` threads. After the first
// exception no more is started, `on_failure` is called once, and that exception is rethrown.
void for_each_parallel(std::size_t count, std::size_t threads,
                       const std::function<void(std::size_t)>& work,
                       const std::function<void()>& on_failure = {});

}  // namespace minictk
