#pragma once

#include <map>
#include <optional>
#include <string>

#include "minictk/source/catalog.hpp"
#include "minictk/source/conda/channel.hpp"
#include "minictk/source/mirrors.hpp"

namespace minictk::source {

// Every source, as one command sees them. Making it asks nobody.
class Sources {
 public:
  struct Options {
    Strings mirrors;
    net::ClientOptions client;
    conda::MicromambaOptions micromamba;
    Catalog::Freshness freshness = Catalog::Freshness::cached;
  };

  Sources(const Options& options, store::Cache cache, Progress& progress)
      : cache_(std::move(cache)),
        freshness_(options.freshness),
        mirrors_(options.mirrors, options.client, progress),
        channel_(mirrors_, cache_, options.micromamba) {}

  const Mirrors& mirrors() const { return mirrors_; }
  conda::Channel& channel() { return channel_; }

  const Catalog& catalog(cuda::SourceName source, const cuda::Platform& platform,
                         const std::optional<cuda::Platform>& target = {});
  // Of that toolkit's source and platforms.
  template <class RequestOrTree>
  const Catalog& catalog_for(const RequestOrTree& toolkit) {
    return catalog(toolkit.source, toolkit.platform, toolkit.target);
  }

  // Why the network keeps this machine from that source, if a short try shows it.
  std::optional<std::string> why_blocked(cuda::SourceName source) const;
  // Whether another source may give what this one has failed to. Never after wrong bytes, which
  // the user must hear of.
  bool may_give_way(cuda::SourceName source, const Error& failure) const;

 private:
  store::Cache cache_;
  Catalog::Freshness freshness_;
  Mirrors mirrors_;
  conda::Channel channel_;
  // By their folders in the cache.
  std::map<std::string, Catalog> catalogs_;
};

}  // namespace minictk::source
