#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace minictk {

class Sha256 {
 public:
  Sha256() = default;
  static std::optional<Sha256> parse(std::string_view hex);
  static Sha256 of(std::string_view bytes);

  const std::string& hex() const { return hex_; }
  bool operator==(const Sha256&) const = default;

 private:
  friend class Sha256Hasher;
  explicit Sha256(std::string hex) : hex_(std::move(hex)) {}
  explicit Sha256(const std::array<unsigned char, 32>& bytes);
  std::string hex_;
};

class Sha256Hasher {
 public:
  Sha256Hasher();
  void update(std::string_view bytes);
  Sha256 finish();

 private:
  std::shared_ptr<void> state_;
};

// XXH3, which notices damage to a file at memory speed. It proves nothing against an attacker.
class ContentHasher {
 public:
  ContentHasher();
  void update(std::string_view bytes);
  std::uint64_t finish() const;

 private:
  std::shared_ptr<void> state_;
};

std::uint64_t content_hash(std::string_view bytes);

}  // namespace minictk
