#include "minictk/source/catalog.hpp"

#include "minictk/os/filesystem.hpp"
#include "minictk/source/nvidia.hpp"
#include "samples.hpp"
#include "testing.hpp"

namespace minictk::source {
namespace {

using Freshness = Catalog::Freshness;

// Two mirrors in folders, and a cache.
class Folders {
 public:
  void publish(const std::string& mirror, const std::vector<unsigned>& release,
               const char* names) const {
    const auto manifest = manifest_of(release, names);
    os::write_file(scratch_.path() / mirror / "cuda/redist" / cuda::manifest_name(manifest.release),
                   manifest.to_text());
  }
  void withdraw(const std::string& mirror) const { os::remove_tree(scratch_.path() / mirror); }

  // The release and its components, or the error.
  std::string select(const char* release, const char* components,
                     Freshness freshness = Freshness::cached) const {
    Progress silent;
    const Mirrors mirrors({(scratch_.path() / "first").text(), (scratch_.path() / "second").text()},
                          {}, silent);
    const store::Cache cache(scratch_.path() / "cache");
    const Catalog catalog(mirrors, cache, Index(std::make_unique<Nvidia>(mirrors), cache, silent),
                          freshness);
    const cuda::Request request{.cuda = cuda::WantedRelease::parse(release),
                                .platform = cuda::Platform::parse("linux-64"),
                                .components = split(components, " ")};
    std::string answer;
    const auto error = error_of([&] {
      const auto tree = catalog.select(request, nullptr);
      answer = tree.version.label() + " " + names_of(tree);
    });
    return answer.empty() ? error : answer;
  }

 private:
  os::Scratch scratch_{os::absolute("catalog")};
};

TEST_CASE("A partial version keeps its first meaning until it is refreshed") {
  const Folders folders;
  folders.publish("first", {12, 9, 0}, "cuda_cccl");
  folders.publish("first", {13, 0, 0}, "cuda_cccl");
  CHECK(folders.select("12", "cccl") == "12.9.0 cuda_cccl");

  folders.publish("first", {12, 9, 1}, "cuda_cccl");
  CHECK(folders.select("12", "cccl") == "12.9.0 cuda_cccl");
  // One project's upgrade moves no other.
  CHECK(folders.select("12", "cccl", Freshness::fresh) == "12.9.1 cuda_cccl");
  CHECK(folders.select("12", "cccl") == "12.9.0 cuda_cccl");
  CHECK(folders.select("12", "cccl", Freshness::fresh_and_remembered) == "12.9.1 cuda_cccl");
  CHECK(folders.select("12", "cccl") == "12.9.1 cuda_cccl");
}

TEST_CASE("What the first mirror lacks is sought in the next, and then needs neither") {
  const Folders folders;
  folders.publish("first", {12, 9, 0}, "cuda_cccl");
  folders.publish("second", {12, 9, 0}, "cuda_nvrtc");
  CHECK(folders.select("12.9", "cccl nvrtc") == "12.9.0 cuda_cccl cuda_nvrtc");
  folders.withdraw("first");
  folders.withdraw("second");
  CHECK(folders.select("12.9", "cccl nvrtc") == "12.9.0 cuda_cccl cuda_nvrtc");
}

TEST_CASE("A wrong request is told from a mirror that has nothing") {
  const Folders folders;
  CHECK(folders.select("12.9", "cccl").starts_with("3: no manifest"));
  folders.publish("first", {12, 9, 0}, "cuda_cccl");
  CHECK(folders.select("12.7", "cccl").starts_with("2: "));
  CHECK(contains(folders.select("12.9", "cccc"), "did you mean 'cccl'"));
}

}  // namespace
}  // namespace minictk::source
