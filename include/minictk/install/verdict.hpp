#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "minictk/store/entry.hpp"

// Whether a stored entry may serve a request. This table is the whole rule:
//
//   what vouches for the entry | no lock                 | a lock | one with a subset digest
//   the archive's SHA-256      | yes                     | yes    | yes
//   an earlier lock's digest   | if it was accepted      | no     | if the digest is the same
//   the server of its ranges   | if that server is named | no     | if the digest is the same
//   a bundle's writer          | yes                     | yes    | if its files match
//   both of those two          | if that server is named | no     | if its files match
namespace minictk::install {

// Whom the request trusts, where no lock says what the files must be.
struct Origins {
  // The `origin_tag` of each mirror that it names.
  Strings mirrors = {};
  // What the user has accepted already, by restoring a bundle or by keeping a prefix.
  store::EntryIds accepted = {};
};

// What a lock says of the entry's archive.
struct LockedFiles {
  bool is_locked = false;
  // Over the files that are needed.
  std::optional<Sha256> needed = {};
  // Over those of each subset.
  std::map<Subset, Sha256> all = {};
};

enum class Verdict : std::uint8_t { accepted, refused, accepted_if_files_match };

Verdict judge(const store::EntryId& id, const Origins& origins, const LockedFiles& locked);

}  // namespace minictk::install
