// Rolls dice with cuRAND's generator for the CPU, so that it also runs where there is no GPU.
#include <curand.h>

#include <cstdio>

int main() {
  curandGenerator_t generator = nullptr;
  unsigned numbers[5] = {};
  if (curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_DEFAULT) != CURAND_STATUS_SUCCESS ||
      curandGenerate(generator, numbers, 5) != CURAND_STATUS_SUCCESS) {
    std::puts("cuRAND failed");
    return 1;
  }
  std::printf("You rolled");
  for (const unsigned number : numbers) std::printf(" %u", (number % 6) + 1);
  std::puts("");
}
