#include "minictk/select/arrivals.hpp"

#include "testing.hpp"

namespace minictk::select {
namespace {

TEST_CASE("A program needs a library from the root only if its RUNPATH leads there") {
  const detect::Binaries built{
      .files = {
          {Path("/b/app"),
           {.needed = {"libcublas.so.12", "libcudart.so.12", "libc.so.6"},
            .search_path = {"/root/lib"}}},
          {Path("/b/other"), {.needed = {"libcufft.so.11"}, .search_path = {"/rooted/lib"}}}}};
  CHECK(libraries_linked_from(Path("/root"), built) == Strings{"cublas"});
}

TEST_CASE("A library that is named comes whole, and a detected one may wait") {
  Decision decision;
  decision.asked = {.components = {"nvcc", "cufft"},
                    .with = {"cublas"},
                    .detected = {{"nvcc", ""}, {"cufft", "a.cu:1"}}};
  decision.loaded_later = {"curand"};
  CHECK(libraries_to_take_now(decision, true) == WantedLibraries{{"cublas"}, {}});
  CHECK(libraries_to_take_now(decision, false) == WantedLibraries{{"cublas"}, {"cufft", "curand"}});
}

}  // namespace
}  // namespace minictk::select
