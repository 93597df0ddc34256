#include "minictk/select/driver_policy.hpp"

#include "testing.hpp"

namespace minictk::select {
namespace {

const auto cuda_13_2 = cuda::Version::of({13, 2});

TEST_CASE("A package serves only the branches in its own list") {
  const auto note =
      DriverNote::parse(R"({"CUDA version":"13.2","driver":[535,570]}rest)").value_or(DriverNote());
  CHECK(why_package_refuses(note, {"535.104.05", {}}, cuda_13_2).empty());
  CHECK(contains(why_package_refuses(note, {"550.54.15", {}}, cuda_13_2), "not with 550"));
  CHECK(!DriverNote::parse("{\"CUDA version\""));
}

TEST_CASE("Only the visible GPUs must support it") {
  const std::vector<host::Gpu> gpus{
      {"NVIDIA A100", 80}, {"NVIDIA GeForce RTX 4090", 89}, {"Tesla V100", 70}};
  const auto why = [&](const char* visible) {
    return why_gpus_refuse(visible_among(gpus, {{"CUDA_VISIBLE_DEVICES", visible}}), cuda_13_2);
  };
  CHECK(why("0").empty());
  CHECK(contains(why("0,1"), "GeForce"));
  CHECK(contains(why("2"), "V100"));
  CHECK(why("") == "no GPU is visible");
}

}  // namespace
}  // namespace minictk::select
