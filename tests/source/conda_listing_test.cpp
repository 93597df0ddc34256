#include <fmt/format.h>

#include "minictk/base/json.hpp"
#include "minictk/source/conda/listing.hpp"
#include "testing.hpp"

namespace minictk::source::conda {
namespace {

Json listed(const std::string& name, const std::string& version, const Strings& depends = {},
            unsigned build = 0) {
  const auto file = fmt::format("{}-{}-h_{}.conda", name, version, build);
  return {{"name", name},          {"version", version}, {"build", fmt::format("h_{}", build)},
          {"build_number", build}, {"depends", depends}, {"fn", file},
          {"subdir", "linux-64"},  {"size", 10},         {"sha256", Sha256::of(file).hex()}};
}

Json with_nvcc(Json records, const std::string& version = "12.9.86") {
  const auto line = "cuda-version >=" + version.substr(0, 4) + ",<99";
  for (const auto* name : {"cuda-nvcc-tools", "cuda-nvcc-dev_linux-64", "cuda-crt-dev_linux-64"})
    records.push_back(listed(name, version, {line}));
  return records;
}

Listing listing_of(const Json& records) {
  return {cuda::Platform::parse("linux-64"), parse_records(records)};
}

// Each package's file without its folder, by the component and its variant.
std::map<std::string, Strings> files_of(const Json& records, const std::string& product,
                                        const std::string& release) {
  std::map<std::string, Strings> files;
  const auto label = cuda::Version::parse(release).value_or(cuda::Version());
  for (const auto& info : listing_of(records).components(product, label)) {
    for (const auto& package : info.packages)
      files[info.name + info.variant].push_back(package.folder_name());
  }
  return files;
}

TEST_CASE("an optional package is required where another depends on it") {
  auto records = with_nvcc(Json::array({listed("cuda-toolkit", "12.9.1")}));
  CHECK(files_of(records, "cuda", "12.9.1").contains("cuda_nvcc"));
  records[1]["depends"].push_back("cuda-crt-tools 12.9.86 h_0");
  CHECK_FALSE(files_of(records, "cuda", "12.9.1").contains("cuda_nvcc"));
  records.push_back(listed("cuda-crt-tools", "12.9.86", {"cuda-version >=12.9,<99"}));
  CHECK(files_of(records, "cuda", "12.9.1").contains("cuda_nvcc"));
}

TEST_CASE("a release has the versions that its metapackages name") {
  const auto records = with_nvcc({
      listed("cuda-libraries", "12.9.1", {"libcublas 12.9.1.4.*"}),
      listed("libcublas-dev", "12.9.1.4"),
      listed("libcublas", "12.9.1.4"),
      listed("libcublas", "12.9.1.4", {}, 1),
      listed("libcublas-dev", "12.9.2.10", {"cuda-version >=12.9,<12.10.0a0"}),
      listed("libcublas", "12.9.2.10", {"cuda-version >=12.9,<12.10.0a0"}),
  });
  CHECK(files_of(records, "cuda", "12.9.1")["libcublas"] ==
        Strings{"libcublas-dev-12.9.1.4-h_0", "libcublas-12.9.1.4-h_1"});
  CHECK(files_of(records, "cuda", "12.9.2").empty());
}

TEST_CASE("a version that a mirror lacks is not replaced by another") {
  const auto records = with_nvcc({
      listed("cuda-libraries", "12.9.0", {"libcublas 12.9.0.13.*"}),
      listed("libcublas-dev", "12.9.0.13"),
      listed("libcublas-dev", "12.9.1.4", {"cuda-version >=12.9,<13"}),
      listed("libcublas", "12.9.1.4", {"cuda-version >=12.9,<13"}),
  });
  CHECK_FALSE(files_of(records, "cuda", "12.9.0").contains("libcublas"));
}

TEST_CASE("nvcc has its headers before CUDA 13, and they are a component from then on") {
  const auto records = with_nvcc(
      with_nvcc({listed("cuda-compiler", "12.9.1"), listed("cuda-compiler", "13.0.2")}), "13.0.88");
  CHECK(files_of(records, "cuda", "12.9.1")["cuda_nvcc"].back() ==
        "cuda-crt-dev_linux-64-12.9.86-h_0");
  CHECK(files_of(records, "cuda", "13.0.2")["cuda_crt"] ==
        Strings{"cuda-crt-dev_linux-64-13.0.88-h_0"});
}

TEST_CASE("only a release that has nvcc is listed") {
  const auto records =
      with_nvcc({listed("cuda-libraries", "12.5.1"), listed("cuda-libraries", "12.9.1")});
  CHECK(listing_of(records).releases("cuda") == cuda::Versions{cuda::Version::of({12, 9, 1})});
}

TEST_CASE("a product has a build for each CUDA major, of packages that agree") {
  const Json records = {
      listed("libcudss-dev", "0.7.1.4", {"libcudss 0.7.1.4 h_0"}),
      listed("libcudss-dev", "0.7.1.4", {"libcudss 0.7.1.4 h_1"}, 1),
      listed("libcudss", "0.7.1.4", {"cuda-version >=12,<13.0a0"}),
      listed("libcudss", "0.7.1.4", {"cuda-version >=13,<14.0a0"}, 1),
  };
  auto files = files_of(records, "cudss", "0.7.1");
  CHECK(files["libcudsscuda12"] == Strings{"libcudss-dev-0.7.1.4-h_0", "libcudss-0.7.1.4-h_0"});
  CHECK(files["libcudsscuda13"] == Strings{"libcudss-dev-0.7.1.4-h_1", "libcudss-0.7.1.4-h_1"});
}

TEST_CASE("Jetson's build is not taken for an Arm server's") {
  const Json records = {
      listed("nccl", "2.30.7.1", {"cuda-version >=12,<13", "arm-variant * sbsa"}),
      listed("nccl", "2.30.7.1", {"cuda-version >=12,<13", "arm-variant * tegra"}, 1),
  };
  CHECK(files_of(records, "nccl", "2.30.7")["ncclcuda12"] == Strings{"nccl-2.30.7.1-h_0"});
}

TEST_CASE("a record that cannot be verified, or could pass for an option, is left out") {
  Json records = {listed("a", "1"), listed("b", "1"), listed("--c", "1"), listed("d", "1rc1"), 5};
  records[1].erase("sha256");
  const auto parsed = parse_records(records);
  REQUIRE(parsed.size() == 1);
  CHECK(parsed.front().package.exact_spec() == "a==1=h_0");
}

}  // namespace
}  // namespace minictk::source::conda
