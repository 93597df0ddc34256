#include "minictk/cuda/resolve.hpp"

#include "minictk/base/json.hpp"
#include "samples.hpp"
#include "testing.hpp"

namespace minictk::cuda {
namespace {

Request request_for(const char* components) {
  return {
      .cuda = {}, .platform = Platform::parse("linux-64"), .components = split(components, " ")};
}

Tree select(const Request& request, const Manifest& manifest) {
  const auto [tree, miss] = resolve(request, {manifest});
  if (miss) throw Error(*miss);
  return tree;
}

Manifest cuda_12() {
  return manifest_of({12, 9, 1},
                     "cuda_nvcc cuda_cudart cuda_cccl cuda_nvrtc libcublas libbrandnew");
}

TEST_CASE("A folded or renamed component is found where the release has it") {
  const auto cuda_13_3 = manifest_of({13, 3, 0}, "cuda_nvcc cuda_cudart cccl cuda_crt libnvvm");
  CHECK(names_of(select(request_for("cudart"), cuda_12())) == "cuda_cccl cuda_cudart cuda_nvcc");
  CHECK(names_of(select(request_for("cudart"), cuda_13_3)) == "cccl cuda_crt cuda_cudart");
  CHECK(names_of(select(request_for("cuda_cccl"), cuda_13_3)) == "cccl");
}

TEST_CASE("An archive that is left out stays for as long as a component in it is needed") {
  auto request = request_for("cudart");
  request.without = {"nvcc"};
  CHECK(names_of(select(request, cuda_12())) == "cuda_cccl cuda_cudart cuda_nvcc");
  request.without = {"nvcc", "crt"};
  CHECK(names_of(select(request, cuda_12())) == "cuda_cccl cuda_cudart");
}

TEST_CASE("Products are sought by their most exact name first, and not if they are left out") {
  const auto sought = [](const Request& request) {
    Strings texts;
    for (const auto& wanted : wanted_products(request, cuda_12())) texts.push_back(wanted.text());
    return join(texts, " ");
  };
  CHECK(sought(request_for("cudnn@9 cudnn==9.9")) == "cudnn@9.9 cudnn@9");
  CHECK(sought(request_for("cudnn libcudnn8")) == "cudnn@8 cudnn");
  auto request = request_for("cublasmp");
  request.without = {"cublasmp"};
  CHECK(sought(request).empty());
}

TEST_CASE("A name that is new in a manifest needs no table") {
  CHECK(names_of(select(request_for("brandnew"), cuda_12())) == "libbrandnew");
}

TEST_CASE("A missing component can be skipped, and a misspelt one cannot") {
  auto request = request_for("nvrtc cufft");
  CHECK(contains(error_of([&] { select(request, cuda_12()); }), "--skip-missing"));
  request.skip_missing = true;
  CHECK(select(request, cuda_12()).absent == Strings{"cufft"});
  request.components = {"cudrat"};
  CHECK(contains(error_of([&] { select(request, cuda_12()); }), "did you mean 'cudart'"));
}

TEST_CASE("A selection answers a request only if it lacks nothing of it") {
  auto bare = request_for("cublas");
  bare.no_deps = true;
  CHECK(resolve_as(bare, select(bare, cuda_12())));
  CHECK_FALSE(resolve_as(request_for("cublas"), select(bare, cuda_12())));

  const auto whole = select(request_for(""), cuda_12());
  CHECK(resolve_as(request_for(""), whole));
  CHECK(resolve_within(request_for("nvrtc"), whole));
  CHECK_FALSE(resolve_as(request_for("nvrtc"), whole));
}

TEST_CASE("A tree stored before a dependency was known still answers its request") {
  const auto cuda_13_2 = manifest_of({13, 2, 0}, "cuda_tileiras cuda_nvcc libnvvm libnvjitlink");
  auto bare = request_for("tileiras");
  CHECK(contains(names_of(select(bare, cuda_13_2)), "libnvvm"));
  bare.no_deps = true;
  CHECK(resolve_as(request_for("tileiras"), Tree::from_json(select(bare, cuda_13_2).to_json())));
}

TEST_CASE("The key of a selection never changes") {
  CHECK(select(request_for("nvrtc"), cuda_12()).key() ==
        "minictk-v1-12.9.1-linux-64-7a207ee60fd913460b95");
}

}  // namespace
}  // namespace minictk::cuda
