#include "minictk/select/compiler_policy.hpp"

#include "requests.hpp"
#include "testing.hpp"

namespace minictk::select {
namespace {

using Use = CompilerPolicy::Use;

CompilerPolicy policy_for(const std::string& flags, Purpose purpose) {
  const auto decision = decide(facts_of({.flags = "--cuda 12.9 " + flags}));
  return compiler_policy(decision, decision.platform, purpose);
}

TEST_CASE("By default only a build downloads a compiler, and not behind a mirror") {
  CHECK(policy_for("", Purpose::build) == CompilerPolicy{Use::if_none_fits, true});
  const CompilerPolicy cached_only{Use::if_none_fits, false};
  CHECK(policy_for("", Purpose::fetch) == cached_only);
  CHECK(policy_for("--mirror /m", Purpose::build) == cached_only);
  CHECK(policy_for("--offline", Purpose::build) == cached_only);
  CHECK(policy_for("--target linux-aarch64", Purpose::build) == CompilerPolicy());
}

TEST_CASE("A named compiler holds for every command, though doctor downloads none") {
  CHECK(policy_for("--compiler auto --mirror /m", Purpose::fetch).may_download);
  CHECK(policy_for("--compiler gcc", Purpose::fetch) == CompilerPolicy{Use::always, true});
  CHECK(policy_for("--compiler gcc", Purpose::look) == CompilerPolicy{Use::always, false});
  CHECK(policy_for("--compiler system", Purpose::build) == CompilerPolicy());
  CHECK(policy_for("--compiler gcc --platform win-64", Purpose::build) == CompilerPolicy());
}

TEST_CASE("The range of GCCs is the limits', or the named one if that fits") {
  const auto cuda = cuda::Version::of({12, 9});
  const auto range_for = [&](const std::string& compiler) {
    return gcc_range(decide(facts_of({.flags = "--compiler " + compiler})),
                     host::CompilerLimits::expected_of(cuda), cuda);
  };
  CHECK(range_for("gcc").oldest == 9);
  CHECK(range_for("gcc").newest == 14);
  CHECK(range_for("gcc@12").newest == 12);
  CHECK_THROWS_AS(range_for("gcc@15"), Error);
}

TEST_CASE("Only a variable that names another compiler gives way to the fetched one") {
  const os::Variables own = {{"NVCC_CCBIN", "/fetched/g++"},
                             {"CUDAHOSTCXX", "clang++"},
                             {"NVCC_PREPEND_FLAGS", "-ccbin=/conda/c++"},
                             {"NVCC_APPEND_FLAGS", "-ccbin g++"}};
  CHECK(variables_against(Path("/fetched/g++"), own) ==
        Strings{"CUDAHOSTCXX", "NVCC_PREPEND_FLAGS"});
}

}  // namespace
}  // namespace minictk::select
