// The EVP interface would load providers first, which costs more than all the rest of `env`.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include "minictk/base/digest.hpp"

namespace minictk {

Sha256Hasher::Sha256Hasher() : state_(std::make_shared<SHA256_CTX>()) {
  SHA256_Init(static_cast<SHA256_CTX*>(state_.get()));
}

void Sha256Hasher::update(std::string_view bytes) {
  SHA256_Update(static_cast<SHA256_CTX*>(state_.get()), bytes.data(), bytes.size());
}

Sha256 Sha256Hasher::finish() {
  std::array<unsigned char, 32> bytes{};
  SHA256_Final(bytes.data(), static_cast<SHA256_CTX*>(state_.get()));
  return Sha256(bytes);
}

}  // namespace minictk
