#include "minictk/detect/elf.hpp"

#include "elf_sample.hpp"
#include "testing.hpp"

namespace minictk::detect {
namespace {

using namespace std::string_literals;

TEST_CASE("An ELF file gives what it needs, where it looks, and what it names") {
  const auto bytes = elf_with({"libcudart.so.12", "libc.so.6"}, "x\0libcublas.so.12\0libz.so.1"s,
                              "$ORIGIN/../lib:/opt");
  CHECK(read_elf_in(bytes) == Elf{"x86_64",
                                  {"libcudart.so.12", "libc.so.6"},
                                  {"$ORIGIN/../lib", "/opt"},
                                  {"libcublas.so.12"}});
  CHECK_FALSE(read_elf_in("#!/bin/sh"));
  CHECK_FALSE(read_elf_in(""));
}

TEST_CASE("A soname is found in a path, in a sentence, and among strings that nothing ends") {
  CHECK(sonames_in("/usr/lib/libnvrtc.so.11.2") == Strings{"libnvrtc.so.11.2"});
  CHECK(sonames_in("Install libcudnn.so.8.") == Strings{"libcudnn.so.8"});
  CHECK(sonames_in("errorlibcufft.so.11libcuda.so.1next") ==
        Strings{"libcufft.so.11", "libcuda.so.1"});
  CHECK(sonames_in("libcublas.so.%d") == Strings{"libcublas.so"});
  CHECK(sonames_in("libcudnn-1a2b.so.8.9.7 libOpenCL.so.1 libnvidia-ml.so.1 cublas.so").empty());
}

TEST_CASE("A soname is seen whole wherever a piece of the file ends") {
  const auto start = elf_with({}, "").size();
  for (std::size_t before = 0; before < 90; ++before) {
    const auto data =
        std::string((1U << 18U) - start - before, ' ') + "libcublas.so.12" + std::string(200, ' ');
    CHECK(read_elf_in(elf_with({}, data)).value_or(Elf()).named == Strings{"libcublas.so.12"});
  }
}

TEST_CASE("An ELF file that is cut short anywhere is refused") {
  const auto bytes = elf_with({"libcudart.so.12"}, "data");
  for (auto size = std::size_t{4}; size < bytes.size(); ++size)
    CHECK(error_of([&] { read_elf_in(bytes.substr(0, size)); }).starts_with("4: it is cut short"));
  CHECK(contains(error_of([] { read_elf_in(elf_with(Strings(2000, "a"), "")); }), "too many"));
}

}  // namespace
}  // namespace minictk::detect
