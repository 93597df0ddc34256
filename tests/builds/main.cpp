#include <cstdio>

extern "C" int runtime_version();

int main() { std::printf("%d\n", runtime_version()); }
