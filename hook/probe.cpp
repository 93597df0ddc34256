// A library that minictk preloads into a shell, beside a newer libcuda. It tries to make a context,
// and ends that process with the answer. A static minictk can load no library itself.

#include "kernel.hpp"

// They are null if libcuda could not be loaded.
#pragma GCC visibility push(default)
extern "C" {
__attribute__((weak)) int cuInit(unsigned flags);
__attribute__((weak)) int cuDeviceGet(int* device, int number);
__attribute__((weak)) int cuDevicePrimaryCtxRetain(void** context, int device);
}
#pragma GCC visibility pop

namespace {

int make_a_context() {
  constexpr int not_loaded = 302;
  if (cuInit == nullptr || cuDeviceGet == nullptr || cuDevicePrimaryCtxRetain == nullptr)
    return not_loaded;
  int device = 0;
  void* context = nullptr;
  auto error = cuInit(0);
  if (error == 0) error = cuDeviceGet(&device, 0);
  return error == 0 ? cuDevicePrimaryCtxRetain(&context, device) : error;
}

__attribute__((constructor)) void probe() {
  char answer[] = "\nanswer 000\n";
  auto error = make_a_context();
  for (int place = 10; place > 7; --place, error /= 10)
    answer[place] = static_cast<char>('0' + (error % 10));
  hook::kernel(SYS_write, 1, answer, hook::Word{sizeof answer - 1});
  hook::kernel(SYS_exit_group, 0);
}

}  // namespace
