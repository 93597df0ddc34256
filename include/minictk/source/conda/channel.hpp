#pragma once

#include <functional>
#include <map>

#include "minictk/cuda/compilers.hpp"
#include "minictk/cuda/tree.hpp"
#include "minictk/source/conda/listing.hpp"
#include "minictk/source/conda/micromamba.hpp"

namespace minictk::source::conda {

// conda-forge, as one command sees it. It starts micromamba only when it is asked for something.
class Channel {
 public:
  Channel(const Mirrors& mirrors, store::Cache cache, MicromambaOptions options)
      : mirrors_(mirrors), cache_(std::move(cache)), options_(std::move(options)) {}

  const store::Cache& cache() const { return cache_; }
  Progress& progress() const { return mirrors_.progress(); }
  // One at a time.
  Micromamba micromamba() const { return {mirrors_, cache_, options_}; }
  void set_optional(bool is_optional) { options_.is_optional = is_optional; }

  bool is_offline() const { return mirrors_.client().settings().offline; }
  // One that the same mirror gave within the last day, if that `is_enough`. Otherwise the index is
  // read, at most once.
  const Listing& listing(const cuda::Platform& platform,
                         const std::function<bool(const Listing&)>& is_enough);
  // The newest in that range.
  cuda::Tree compiler(const cuda::Platform& platform, const cuda::GccRange& range) const;
  // The newest that meets a spec such as "cmake=3", with all that it needs to run.
  cuda::Tree build_tool(const cuda::ToolRow& row, const cuda::Platform& platform,
                        const std::string& spec) const;
  // Every forward-compatibility package, by the CUDA line that it runs. Of each, the newest build.
  std::map<cuda::Version, cuda::Tree> drivers(const cuda::Platform& platform) const;

 private:
  const Mirrors& mirrors_;
  store::Cache cache_;
  MicromambaOptions options_;
  // By their platforms.
  std::map<std::string, Listing> recalled_;
  std::map<std::string, Listing> fresh_;
};

}  // namespace minictk::source::conda
