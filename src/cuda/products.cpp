#include "minictk/cuda/products.hpp"

#include <algorithm>
#include <array>

#include "minictk/cuda/names.hpp"

namespace minictk::cuda {
namespace {

// clang-format off
constexpr auto products = std::to_array<Product>({
    {{"cudnn", "Neural networks", {}, "cudart cublas nvrtc"}, "cudnn", "", "9.10.2"},
    {{"nccl", "Collectives across GPUs", {}, "cudart"}, "nccl"},
    {{"cutensor", "Tensor algebra", {}, "cudart cublas"}, "libcutensor", "2.3",
     "2.2"},
    {{"cusparselt", "Structured sparsity", {}, "cudart cusparse nvrtc"}, "libcusparse_lt", "0.8"},
    {{"cudss", "A direct sparse solver", {}, "cudart cublas"}, "libcudss"},
    {{"nvshmem", "Shared memory across GPUs", {}, "cudart"}, "libnvshmem"},
    {{"nvcomp", "Compression", {}, "cudart"}, "nvcomp"},
    {{"cublasmp", "Dense linear algebra across GPUs", {}, "cudart cublas nccl nvshmem"},
     "libcublasmp"},
    {{"cusolvermp", "Dense solvers across GPUs", {}, "cudart cublas cusolver nccl"},
     "libcusolvermp"},
    {{"cuquantum", "Quantum circuits and tensor networks", {}, "cudart cublas cusolver cutensor"},
     "cuquantum", "23.06"},
    {{"nvjpeg2000", "JPEG 2000", {}, "cudart"}, "libnvjpeg_2k", "", "", true},
    {{"nvtiff", "TIFF images", {}, "cudart"}, "libnvtiff"},
    {{"nppplus", "NPP for C++", {}, "cudart npp"}, "libnpp_plus"},
});
// clang-format on

bool is_last_for_cuda_11(const Product& product, const Version& release, const Version& cuda) {
  const auto last = Version::parse(product.last_for_cuda_11);
  return cuda[0] == 11 && last && release.begins_with(*last);
}

// apt puts the version in the name, as in libcudnn9-dev, and people write cudnn-9.10.
std::string version_after(const std::string& name, const std::string& product) {
  const auto at = name.find(product);
  auto rest = at == std::string::npos ? "" : name.substr(at + product.size());
  if (rest.starts_with('-') || rest.starts_with('_')) rest.erase(0, 1);
  return rest.substr(0, rest.find_first_not_of("0123456789."));
}

}  // namespace

std::span<const Product> known_products() { return products; }

std::optional<WantedProduct> WantedProduct::parse(const std::string& name) {
  const auto at = name.find('@');
  const auto stem = stem_of(name.substr(0, at));
  for (const auto& product : products) {
    if (!stem.starts_with(product.component.stem)) continue;
    const auto in_name = stem.substr(product.component.stem.size());
    if (!in_name.empty() && !parse_number(in_name)) continue;
    const auto package = PackageName::parse(name);
    if (const auto exact = package.exact()) return WantedProduct{&product, *exact};
    auto text =
        at == std::string::npos ? version_after(package.base, product.name()) : name.substr(at + 1);
    if (text.starts_with('v')) text.erase(0, 1);
    if (text.empty() || text == "latest") return WantedProduct{&product, {}};
    if (const auto version = Version::parse(text)) return WantedProduct{&product, *version};
    throw Error(ErrorKind::request, in_quotes(name) + " has no version after its @",
                "write it as cudnn@9 or cudnn@9.10");
  }
  return std::nullopt;
}

std::string component_stem(const std::string& name) {
  const auto product = WantedProduct::parse(name);
  return product ? product->product->name() : stem_of(name);
}

std::string WantedProduct::text() const {
  return product->name() + (version.size() == 0 ? "" : "@" + version.label());
}

Versions WantedProduct::candidates(const Versions& releases, const Version& cuda) const {
  const auto first = Version::parse(product->first_with_variants);
  const auto last = Version::parse(product->last_for_cuda_11);
  // A label shares only three numbers with the version of what it lists: 9.10.2 holds 9.10.2.21.
  const auto label =
      version.size() > 3 ? Version::of({version[0], version[1], version[2]}) : version;
  Versions found;
  for (const auto& release : releases) {
    if (!release.begins_with(label)) continue;
    if (release.cuda_major().value_or(cuda[0]) != cuda[0]) continue;
    const bool predates_variants = first && release < *first;
    const bool is_meant = version.size() >= 2 || is_last_for_cuda_11(*product, release, cuda);
    if (predates_variants && !is_meant) continue;
    const bool is_past_cuda_11 = last && release > *last && !release.begins_with(*last);
    if (cuda[0] == 11 && is_past_cuda_11) continue;
    found.push_back(release);
  }
  return found;
}

const ArchiveInfo* WantedProduct::find_in(const Manifest& manifest, const Platform& platform,
                                          const Version& cuda) const {
  const auto* info = manifest.find(std::string(product->key), platform, cuda);
  if (info == nullptr) return nullptr;
  const bool is_named = manifest.release.begins_with(version) ||
                        Version::parse(info->version).value_or(Version()).begins_with(version);
  const bool says_its_cuda = !info->variant.empty() || manifest.release.cuda_major() == cuda[0];
  // A manifest that names no CUDA is taken only if the user has named its X.Y. If later releases
  // do name theirs, it is too old for CUDA 13.
  const bool may_fit =
      (version.size() >= 2 && (cuda[0] < 13 || product->first_with_variants.empty())) ||
      is_last_for_cuda_11(*product, manifest.release, cuda);
  return is_named && (says_its_cuda || may_fit || product->serves_any_cuda) ? info : nullptr;
}

bool predates(const Manifest& manifest, const Version& cuda) {
  return std::ranges::all_of(manifest.archives, [&](const ArchiveInfo& info) {
    return info.platform_key == "source" ||
           number_after(info.variant, "cuda").value_or(cuda[0]) < cuda[0];
  });
}

}  // namespace minictk::cuda
