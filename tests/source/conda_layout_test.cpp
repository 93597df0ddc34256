#include <map>

#include "minictk/source/conda/failure.hpp"
#include "minictk/source/conda/layout.hpp"
#include "testing.hpp"

namespace minictk::source::conda {
namespace {

// Both ways, a link has its target and a file none.
using Tree = std::map<std::string, std::string>;

Tree laid_out(const Tree& package, bool lacks_libraries = false) {
  using Type = archive::Header::Type;
  std::vector<PackageFile> files;
  for (const auto& [path, link] : package)
    files.push_back(
        {{.name = path, .type = link.empty() ? Type::file : Type::symlink, .link = link}});
  Tree tree;
  for (const auto& file : in_nvidia_layout(files, lacks_libraries))
    tree[file.header.name] = file.is_absent ? "(absent)" : file.header.link;
  return tree;
}

TEST_CASE("a package's files go back to NVIDIA's places, and conda's own links go") {
  CHECK(laid_out({
            {"bin/nvcc", ""},
            {"etc/conda/activate.d/x.sh", ""},
            {"info/index.json", ""},
            {"info/licenses/LICENSE", ""},
            {"lib/libx.so", "../targets/x86_64-linux/lib/libx.so.1.2"},
            {"lib/pkgconfig/x-12.9.pc", ""},
            {"targets/x86_64-linux/bin/nvcc", "../../../bin/nvcc"},
            {"targets/x86_64-linux/include/x.h", ""},
            {"targets/x86_64-linux/lib/libx.so", "libx.so.1.2"},
            {"targets/x86_64-linux/lib/libx.so.1.2", ""},
            {"targets/x86_64-linux/nvvm", "../../nvvm"},
        }) == Tree{{"LICENSE", ""},
                   {"bin/nvcc", ""},
                   {"include/x.h", ""},
                   {"lib/libx.so", "libx.so.1.2"},
                   {"lib/libx.so.1.2", ""},
                   {"pkg-config/x-12.9.pc", ""}});
}

TEST_CASE("a library that was not taken is recorded where it has a stub") {
  const Tree dev = {{"targets/sbsa-linux/lib/libx.so", "libx.so.12.9.1"},
                    {"targets/sbsa-linux/lib/liby.so", "liby.so.12.9.1"},
                    {"targets/sbsa-linux/lib/stubs/libx.so", ""}};
  CHECK(laid_out(dev, true) == Tree{{"lib/libx.so", "libx.so.12.9.1"},
                                    {"lib/libx.so.12", "(absent)"},
                                    {"lib/libx.so.12.9.1", "(absent)"},
                                    {"lib/stubs/libx.so", ""}});
}

TEST_CASE("a link that leaves its package is kept for the writer to refuse") {
  CHECK(laid_out({{"lib/a", "/etc/passwd"}, {"lib/b", "../../b"}}) ==
        Tree{{"lib/a", "/etc/passwd"}, {"lib/b", "../../b"}});
}

TEST_CASE("nvcc's profile is rooted above bin again") {
  const std::string ours = "TOP = $(_HERE_)/..\nINCLUDES += -I$(TOP)/$(_TARGET_DIR_)/include\n";
  CHECK(nvidia_profile("TOP = $(_HERE_)/../$(_TARGET_DIR_)\nINCLUDES += -I$(TOP)/include\n") ==
        ours);
  CHECK(nvidia_profile(ours) == ours);
}

TEST_CASE("of an address in micromamba's words, at most the host and the package are shown") {
  CHECK(without_secrets("error [https://example.org/t/token/x?sig=1] at") ==
        "error example.org at");
  CHECK(without_secrets("https://example.org/t/token/a-1-0.conda") == "example.org: a-1-0.conda");
  CHECK(without_secrets("Failed to parse URL http://host/a token b") == "Failed to parse URL");
  CHECK(without_secrets("https://example.org/x?sig=a/b.conda") == "example.org");
  CHECK(without_secrets("http://me:pass/word@example.org/x") == "(an address)");
}

}  // namespace
}  // namespace minictk::source::conda
