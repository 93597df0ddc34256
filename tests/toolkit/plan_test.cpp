#include "minictk/toolkit/plan.hpp"

#include <algorithm>

#include "samples.hpp"
#include "testing.hpp"

namespace minictk::toolkit {
namespace {

// The members are those of cuda_cccl and of cuda_nvrtc.
TreePlan plan_for(const char* platform, const Members& first, const Members& second = {}) {
  const cuda::Request request{
      .cuda = {}, .platform = cuda::Platform::parse(platform), .components = {"cccl", "nvrtc"}};
  const auto tree = cuda::resolve(request, {manifest_of({12, 9, 1}, "cuda_cccl cuda_nvrtc")}).tree;
  return plan_tree(tree, {{{}, Path("/first"), first}, {{}, Path("/second"), second}},
                   [](const Path&) { return "cudaroot=/usr/local/cuda\n"; });
}

// A file's source or text, or a link's target.
std::string origin_of(const TreePlan& plan, const std::string& path) {
  const auto item =
      std::ranges::find(plan.items, path, [](const Item& one) { return one.member.path; });
  if (item == plan.items.end()) return "absent";
  return item->source.value_or(Path(item->text + item->member.link_target)).text();
}

TEST_CASE("A Linux tree gets its links, and files go where tools look for them") {
  const auto plan = plan_for("linux-64", {file_of("LICENSE", "terms"), file_of("lib64/a.so", "a"),
                                          file_of("pkg-config/a-12.9.pc", "pc")});
  CHECK(origin_of(plan, "lib64") == "lib");
  CHECK(origin_of(plan, "lib/a.so") == "/first/files/lib64/a.so");
  CHECK(origin_of(plan, "licenses/cuda_cccl/LICENSE") == "/first/files/LICENSE");
  CHECK(contains(origin_of(plan, "lib/pkgconfig/a.pc"), "${pcfiledir}"));
  CHECK(origin_of(plan, "version.txt") == "CUDA Version 12.9.1\n");
}

TEST_CASE("In a Windows tree a link becomes its file") {
  const auto plan = plan_for("win-64", {file_of("lib/a.lib", "a"), link_of("lib/b.lib", "a.lib")});
  CHECK(origin_of(plan, "lib/x64/b.lib") == "/first/files/lib/a.lib");
  CHECK(origin_of(plan, "lib64") == "absent");
}

TEST_CASE("Of two files at one path the first wins, with a warning if they differ") {
  CHECK(plan_for("linux-64", {file_of("a", "same")}, {file_of("a", "same")}).warnings.empty());
  const auto plan = plan_for("linux-64", {file_of("a", "one")}, {file_of("a", "two")});
  CHECK(origin_of(plan, "a") == "/first/files/a");
  CHECK(plan.warnings.size() == 1);
}

TEST_CASE("No component may write through another's link") {
  CHECK(error_of([] {
          plan_for("linux-64", {link_of("a", "lib")}, {file_of("a/b", "")});
        }).starts_with("4"));
}

}  // namespace
}  // namespace minictk::toolkit
