#include <windows.h>
// bcrypt.h needs the types of windows.h.
#include <bcrypt.h>

#include "minictk/base/digest.hpp"
#include "minictk/base/error.hpp"

namespace minictk {
namespace {

void require(NTSTATUS status) {
  if (status < 0) throw Error(ErrorKind::machine, "Windows could not compute a SHA-256");
}

}  // namespace

Sha256Hasher::Sha256Hasher() {
  static auto* const algorithm = [] {
    BCRYPT_ALG_HANDLE handle = nullptr;
    require(BCryptOpenAlgorithmProvider(&handle, BCRYPT_SHA256_ALGORITHM, nullptr, 0));
    return handle;
  }();
  BCRYPT_HASH_HANDLE hash = nullptr;
  require(BCryptCreateHash(algorithm, &hash, nullptr, 0, nullptr, 0, 0));
  state_ = std::shared_ptr<void>(hash, BCryptDestroyHash);
}

void Sha256Hasher::update(std::string_view bytes) {
  auto* data = reinterpret_cast<PUCHAR>(const_cast<char*>(bytes.data()));
  require(BCryptHashData(state_.get(), data, static_cast<ULONG>(bytes.size()), 0));
}

Sha256 Sha256Hasher::finish() {
  std::array<unsigned char, 32> bytes{};
  require(BCryptFinishHash(state_.get(), bytes.data(), static_cast<ULONG>(bytes.size()), 0));
  return Sha256(bytes);
}

}  // namespace minictk
