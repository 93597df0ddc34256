#include "minictk/select/choose.hpp"

#include "minictk/cuda/names.hpp"
#include "requests.hpp"
#include "testing.hpp"

namespace minictk::select {
namespace {

std::string outcome_of(const Facts& facts) {
  const auto decision = decide(facts);
  const auto choice = choose(decision, decision.platform);
  if (std::holds_alternative<Stale>(choice)) return "stale";

  Strings words;
  if (const auto* tree = std::get_if<cuda::Tree>(&choice)) {
    words = {"pinned", names_of(*tree)};
    if (tree->subset != Subset::all) words.emplace_back(row_of(tree->subset).name);
    return join(words, " ");
  }
  const auto& [request, pins, remarks, wider_release] = std::get<ToResolve>(choice);
  words.push_back(request.cuda.id());
  for (const auto& name : request.components) words.push_back(cuda::stem_of(name));
  for (const auto& name : request.with) words.push_back("+" + name);
  if (request.subset != Subset::all) words.emplace_back(row_of(request.subset).name);
  if (request.no_deps) words.emplace_back("no-deps");
  if (pins) words.emplace_back("keeping pins");
  return join(words, " ");
}

using Rows = std::vector<std::pair<Given, std::string>>;

void check_outcomes(const Rows& rows) {
  for (const auto& [given, outcome] : rows) {
    INFO("flags: " << given.flags << "; toml: " << given.toml << "; lock: " << given.lock);
    CHECK(outcome_of(facts_of(given)) == outcome);
  }
}

TEST_CASE("Flags, variables, the project file, the lock and the prefix decide in that order") {
  const std::string nvrtc = "--cuda 12.9 -c nvrtc";
  // clang-format off
  const Rows rows = {
      {{.flags = "--cuda 13", .variables = {{"MINICTK_CUDA", "12"}}, .toml = "cuda = 11"}, "13"},
      {{.flags = "--cuda=", .variables = {{"MINICTK_CUDA", "12"}}, .toml = "cuda = 11"}, "12"},
      {{.variables = {{"MINICTK_CUDA", " "}}, .toml = "cuda = 11\nslim = true"}, "11 slim"},
      {{.flags = "--with npp", .toml = "cuda = 12\nwith = 'cufft'"}, "12 +npp +cufft"},
      {{.variables = {{"MINICTK_COMPONENTS", "npp"}}, .toml = "cuda = 12\nwith = 'cufft'"}, "12 npp"},
      {{.flags = "--cuda driver", .found = machine_with(12, 90)}, "up-to-12.9"},
      {{.lock = nvrtc}, "pinned cuda_nvrtc"},
      {{.flags = "--locked", .toml = "cuda = 12\ncomponents = 'cuda-nvrtc'", .lock = nvrtc}, "pinned cuda_nvrtc"},
      {{.flags = "--cuda driver -c nvrtc", .lock = nvrtc, .found = machine_with(12, 90)}, "pinned cuda_nvrtc"},
      {{.flags = "--with cccl", .lock = nvrtc + " --slim"}, "12.9.0 nvrtc +cccl slim keeping pins"},
      {{.flags = "--cuda 12 -c cccl", .lock = nvrtc + " --slim"}, "12.9.0 cccl keeping pins"},
      {{.flags = "--cuda 13 -c nvrtc", .lock = nvrtc}, "13 nvrtc keeping pins"},
      {{.flags = "--platform win-64", .lock = nvrtc}, "12.9.0 nvrtc"},
      {{.flags = "--upgrade", .lock = "--cuda 12.9.0 -c cublas --no-deps"}, "12.9 cublas no-deps"},
      {{.flags = "--upgrade", .toml = "cuda = 12", .lock = nvrtc}, "12"},
      {{.flags = "--locked --platform win-64", .lock = nvrtc}, "stale"},
      {{.flags = "--locked", .toml = "with = 'cccl'", .lock = nvrtc}, "stale"},
      {{.flags = "--locked --cuda 12.9 -c cublas", .lock = "--cuda 12.9 -c cublas --no-deps"}, "stale"},
      {{.prefix = nvrtc}, "pinned cuda_nvrtc"},
      {{.flags = "--with cccl", .prefix = nvrtc + " --slim"}, "12.9.0 nvrtc +cccl slim keeping pins"},
      {{.toml = "cuda = 13", .prefix = nvrtc + " --slim"}, "13"},
      {{.lock = "--cuda 12 -c cccl", .prefix = nvrtc}, "pinned cuda_cccl"},
      {{.flags = "--locked", .prefix = nvrtc}, "stale"},
  };
  // clang-format on
  check_outcomes(rows);
  for (const auto& [given, outcome] : rows) {
    INFO("format 1; flags: " << given.flags << "; toml: " << given.toml);
    auto facts = facts_of(given);
    if (facts.lock) facts.lock->request = project::Spec::guess(facts.lock->trees).normalized();
    CHECK(outcome_of(facts) == outcome);
  }
  CHECK(contains(error_of([] { outcome_of(facts_of({.flags = "-c nvcc"})); }), "no CUDA release"));
}

TEST_CASE("One lock or prefix serves every subset") {
  const std::string nvrtc = "--cuda 12.9 -c nvrtc";
  const std::string toml = "cuda = '12.9'\ncomponents = 'nvrtc'\n";
  const os::Variables off = {{"MINICTK_LINK_ONLY", "0"}};
  // clang-format off
  check_outcomes({
      {{.flags = "--locked --slim", .toml = toml, .lock = nvrtc}, "pinned cuda_nvrtc slim"},
      {{.flags = "--locked --link-only", .lock = nvrtc + " --slim"}, "pinned cuda_nvrtc link-only"},
      {{.flags = "--locked", .toml = toml, .lock = nvrtc + " --slim"}, "pinned cuda_nvrtc"},
      {{.flags = "--locked", .lock = nvrtc + " --slim"}, "pinned cuda_nvrtc slim"},
      {{.variables = off, .toml = toml + "slim = true\nlink-only = true", .lock = nvrtc}, "pinned cuda_nvrtc slim"},
      {{.prefix = nvrtc + " --link-only"}, "pinned cuda_nvrtc link-only"},
      {{.variables = off, .prefix = nvrtc + " --link-only"}, "pinned cuda_nvrtc"},
  });
  // clang-format on
}

TEST_CASE("A lock answers for driver and torch on a machine that has neither") {
  for (const std::string word : {"driver", "torch"}) {
    const auto flags = "--cuda " + word + " -c nvrtc";
    CHECK(outcome_of(facts_of({.flags = flags + " --locked", .lock = flags})) ==
          "pinned cuda_nvrtc");
    CHECK(outcome_of(facts_of({.flags = flags + " --with cccl", .lock = flags})) ==
          "12.9.0 nvrtc +cccl keeping pins");
    for (const auto& given : {Given{.flags = flags + " --upgrade", .lock = flags},
                              Given{.flags = flags, .lock = "--cuda 12.9 -c nvrtc"}})
      CHECK(contains(error_of([&] { outcome_of(facts_of(given)); }),
                     "no " + std::string(word == "torch" ? "torch" : "NVIDIA driver")));
  }
}

TEST_CASE("This machine's GPU chooses only for this machine") {
  auto volta = machine_with(13, 70);
  volta.detection.needed = {{"nvcc", "a.cu:1"}};
  // clang-format off
  check_outcomes({
      {{.flags = "--cuda 12.9 --with cudnn", .found = volta}, "12.9 +cudnn@9.10"},
      {{.flags = "--cuda 12.9 --with cudnn --target linux-aarch64", .found = volta}, "12.9 +cudnn"},
      {{.flags = "--cuda 12.9 --with cudnn --platform win-64", .found = volta}, "12.9 +cudnn"},
      {{.flags = "--cuda driver", .found = volta}, "up-to-12.9"},
      {{.flags = "--cuda driver --platform win-64", .found = volta}, "up-to-13.9"},
      {{.flags = "--detect", .found = volta}, "up-to-12.9 nvcc"},
      {{.flags = "--detect --target linux-aarch64", .found = volta}, "latest nvcc"},
      {{.flags = "--detect --platforms win-64", .found = volta}, "latest nvcc"},
  });
  // clang-format on
}

TEST_CASE("A lock is the answer to its own request, whatever the tables say by now") {
  auto facts = facts_of({.flags = "--locked --cuda 12.9 -c cublas"});
  facts.lock = {facts.settings.normalized(), {answer_to("--cuda 12.9 -c cublas --no-deps")}};
  CHECK(outcome_of(facts) == "pinned libcublas");
}

TEST_CASE("A prefix serves a request for no more than it has") {
  const auto serves = [](const std::string& flags, const std::string& held) {
    return is_served_by(decide(facts_of({.flags = flags})), answer_to(held));
  };
  const std::string both = "--cuda 12.9 -c cccl,nvrtc";
  CHECK(serves("--cuda 12 -c cccl --link-only", both));
  CHECK(serves("-c cccl", both + " --slim"));
  CHECK_FALSE(serves("--cuda 12 -c cccl", both + " --slim"));
  CHECK_FALSE(serves("--with cublas", both));
  CHECK_FALSE(serves("--platform win-64", both));
}

TEST_CASE("Extending keeps only what is of the same release") {
  auto earlier = answer_to("--cuda 12.9 -c nvrtc");
  CHECK(names_of(answer_to("--cuda 12.9 -c cccl").extended_by(earlier)) == "cuda_cccl cuda_nvrtc");
  earlier.version = cuda::Version::of({12, 8, 0});
  CHECK(names_of(answer_to("--cuda 12.9 -c cccl").extended_by(earlier)) == "cuda_cccl");
}

TEST_CASE("The driver bounds a major, and nothing that is settled otherwise") {
  const auto takes_12_9 = [](Given given) {
    given.found.driver = host::Driver{"550", cuda::Version::of({12, 4})};
    const auto decision = decide(facts_of(given));
    return request_for(decision, decision.platform).cuda.accepts(cuda::Version::of({12, 9, 0}));
  };
  const std::string held = "--cuda 12.9 -c nvrtc";
  CHECK_FALSE(takes_12_9({.flags = "--cuda 12"}));
  CHECK_FALSE(takes_12_9({.toml = "cuda = 12"}));
  CHECK_FALSE(takes_12_9({.flags = "--cuda 12 --upgrade", .lock = held}));
  CHECK(takes_12_9({.flags = "--cuda latest"}));
  CHECK(takes_12_9({.flags = "--cuda 12.9"}));
  CHECK(takes_12_9({.flags = "--cuda 12 --arch 120"}));
  CHECK(takes_12_9({.flags = "--cuda 12 --target linux-aarch64"}));
  CHECK(takes_12_9({.flags = "--cuda 12", .lock = held}));
  CHECK(takes_12_9({.flags = "--cuda 12", .prefix = held}));
}

}  // namespace
}  // namespace minictk::select
