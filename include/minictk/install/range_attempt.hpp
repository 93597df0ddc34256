#pragma once

#include "minictk/install/pipeline.hpp"
#include "minictk/install/spool.hpp"
#include "minictk/install/unpacker.hpp"

namespace minictk::install {

// The archive is the one that the lock names, but its files are not those that the lock pins.
class WrongDigest : public Error {
 public:
  explicit WrongDigest(const std::string& message)
      : Error(ErrorKind::untrusted, message,
              "the archive itself is sound; if the lock's \"files\" were edited, delete them and "
              "lock again") {}
};

// Takes what a tree keeps of one archive into the store, by ranges.
//
// Ranges only ever save time. Whatever goes wrong with them, short of a failure of this machine,
// is a warning, and the caller downloads the archive: only its digest tells whose fault it was.
class RangeAttempt {
 public:
  // `is_locked`: whether the caller holds the archive's lock.
  RangeAttempt(const source::Mirrors& mirrors, const store::Cache& cache,
               const cuda::Artifact& artifact, Unpacking options, const Unpacker& unpacker,
               bool is_locked)
      : mirrors_(mirrors),
        cache_(cache),
        artifact_(artifact),
        options_(options),
        subset_(options.tree.subset_of(artifact)),
        unpacker_(unpacker),
        is_locked_(is_locked) {}

  // Nothing if the archive must be read whole.
  std::optional<Unpacked> try_mirror(const net::Url& url, const os::Cancellation& cancellation);
  // Call with the verified archive's files. Throws WrongDigest if ranges differed from the lock's
  // digest and these do too.
  void settle_doubt_about_digest(const Path& files, const Members& members) const;

 private:
  std::optional<Unpacked> read(const net::Url& url, const Spool::Location& spool,
                               const os::Cancellation& cancellation);
  std::string describe_mismatch(const std::string& place, const Sha256& files,
                                const Sha256& expected) const;

  const source::Mirrors& mirrors_;
  const store::Cache& cache_;
  const cuda::Artifact& artifact_;
  Unpacking options_;
  Subset subset_;
  const Unpacker& unpacker_;
  bool is_locked_;
  // The lock's digest, once ranges have differed from it.
  std::optional<Sha256> doubted_digest_;
};

}  // namespace minictk::install
