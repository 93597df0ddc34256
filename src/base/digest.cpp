#include "minictk/base/digest.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "minictk/base/text.hpp"

namespace minictk {

Sha256::Sha256(const std::array<unsigned char, 32>& bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  for (const auto byte : bytes) hex_.append({digits[byte / 16], digits[byte % 16]});
}

std::optional<Sha256> Sha256::parse(std::string_view hex) {
  auto lowered = lower_case(hex);
  if (lowered.size() != 64 || lowered.find_first_not_of("0123456789abcdef") != std::string::npos)
    return std::nullopt;
  return Sha256(std::move(lowered));
}

Sha256 Sha256::of(std::string_view bytes) {
  Sha256Hasher hasher;
  hasher.update(bytes);
  return hasher.finish();
}

ContentHasher::ContentHasher() : state_(std::make_shared<XXH3_state_t>()) {
  XXH3_64bits_reset(static_cast<XXH3_state_t*>(state_.get()));
}

void ContentHasher::update(std::string_view bytes) {
  XXH3_64bits_update(static_cast<XXH3_state_t*>(state_.get()), bytes.data(), bytes.size());
}

std::uint64_t ContentHasher::finish() const {
  return XXH3_64bits_digest(static_cast<XXH3_state_t*>(state_.get()));
}

std::uint64_t content_hash(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace minictk
