#include "minictk/install/bundle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <numeric>

#include "minictk/archive/tar.hpp"
#include "minictk/archive/zstd_frames.hpp"
#include "minictk/base/json.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/base/parallel.hpp"
#include "minictk/install/trust.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/toolkit/subsets.hpp"

namespace minictk::install {
namespace {

constexpr auto contents_folder = "minictk-bundle-v1";
constexpr auto contents_file = "contents.json";

std::string last_restored(const cuda::Tree& tree) { return "bundles/" + tree.key(); }

// Twins next to each other fall within zstd's window.
Members packing_order(const store::Entry& entry, Subset subset) {
  auto members = toolkit::members_within(subset, entry.members);
  std::erase_if(members,
                [](const Member& member) { return member.type == Member::Type::left_out; });
  std::ranges::stable_sort(
      members, {}, [](const Member& member) { return replace_all(member.path, ".alt.", "."); });
  return members;
}

std::uint64_t size_of(const Members& members) {
  return std::accumulate(
      members.begin(), members.end(), std::uint64_t{0},
      [](std::uint64_t sum, const Member& member) { return sum + member.size + 512; });
}

void for_each_frame(unsigned most_threads, const std::vector<std::uint64_t>& sizes,
                    const std::function<void(std::size_t, const os::Cancellation&)>& work) {
  std::vector<std::size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater<>(), [&](std::size_t i) { return sizes[i]; });
  const auto threads = std::clamp<std::uint64_t>(os::usable_memory() / 2 / archive::frame_memory, 1,
                                                 std::min(most_threads, 4U));
  os::Cancellation cancellation;
  for_each_parallel(
      order.size(), threads, [&](std::size_t rank) { work(order[rank], cancellation); },
      [&] { cancellation.cancel(); });
}

class BundleReader {
 public:
  BundleReader(const store::Cache& cache, const Path& path)
      : cache_(cache), file_(os::File::open(path)), frames_(archive::read_frame_index(file_)) {
    if (frames_.size() < 2) throw archive::malformed("it has no table of contents");
    cache.prepare();
    const store::Staging scratch(cache, "contents");
    unpack(frames_.front(), scratch, {limits::document_bytes}, os::Cancellation());
    contents_ = parse_json(os::read_file(scratch.files() / contents_file).value_or(""),
                           "its table of contents", ErrorKind::untrusted);
    if (!contents_.is_object() || contents_["format"] != 1)
      throw archive::malformed("its format is unknown to this minictk, which may be too old");
    trees_.push_back(cuda::Tree::from_json(contents_["selection"]));
    for (const auto& row : cuda::tool_rows) {
      const std::string role(row.role);
      if (contents_.contains(role)) trees_.push_back(cuda::Tree::from_json(contents_[role]));
    }
    for (const auto& one : trees_)
      artifacts_.insert(artifacts_.end(), one.artifacts.begin(), one.artifacts.end());
    if (contents_["key"] != tree().key() || frames_.size() != artifacts_.size() + 2)
      throw archive::malformed("it does not hold what its table of contents says");
  }

  const cuda::Tree& tree() const { return trees_.front(); }

  Bundle restore(BundleSource source, unsigned threads) {
    std::deque<store::Staging> stagings;
    std::vector<std::uint64_t> sizes;
    for (std::size_t i = 0; i < artifacts_.size(); ++i) {
      stagings.emplace_back(cache_, "bundle");
      sizes.push_back(frames_[i + 1].size);
    }
    std::vector<Members> members(artifacts_.size());
    const auto& digests = contents_["listings"];
    for_each_frame(threads, sizes, [&](std::size_t i, const os::Cancellation& cancellation) {
      const auto listed = string_member(digests, artifacts_[i].label().c_str());
      // A subset may keep nothing of an archive, and no bytes are no tar.
      if (listed == store::contents_digest({}).hex()) return;
      members[i] = unpack(
          frames_[i + 1], stagings[i],
          archive::Rules::for_archive(artifacts_[i].sha256, sizes[i], tree().platform.is_windows()),
          cancellation);
      if (store::contents_digest(members[i]).hex() != listed)
        throw archive::malformed("the files of " + artifacts_[i].label() +
                                 " do not match their checksum");
    });
    check_end();

    Bundle restored;
    std::size_t frame = 0;
    for (const auto& one : trees_) {
      auto& entries = restored.emplace_back(Bundled{one, {}}).entries;
      Strings names;
      for (const auto& artifact : one.artifacts) {
        const auto id = id_of(artifact, members[frame], source);
        entries.push_back(stagings[frame].publish(id, std::move(members[frame])));
        ++frame;
        // Whatever is listed there serves every mirror.
        if (source == BundleSource::user || id.origin.empty()) names.push_back(id.name());
      }
      cache_.remember(last_restored(one), join(names, "\n"));
    }
    return restored;
  }

 private:
  store::EntryId id_of(const cuda::Artifact& artifact, const Members& members,
                       BundleSource source) const {
    auto id = store::EntryId::of_bundle(artifact.sha256, members);
    const auto ranges = contents_.value("ranges", Json());
    // The first bundles did not list them.
    const bool may_be_unlisted = ranges.is_null() && source == BundleSource::shared_cache &&
                                 tree().has_stubs() && is_worth_reading_in_part(artifact);
    if (!ranges.contains(artifact.label()) && !may_be_unlisted) return id;

    id.proof = store::Proof::bundled_ranges;
    id.origin = string_member(ranges, artifact.label().c_str());
    // It becomes part of a folder's name.
    if (id.origin.size() > 16 || store::EntryId::parse(id.name()) != id)
      throw archive::malformed("its table of contents has a malformed origin");
    return id;
  }

  Members unpack(ByteRange frame, const store::Staging& staging, archive::Rules rules,
                 const os::Cancellation& cancellation) const {
    archive::Writer writer(staging.files(), std::move(rules));
    archive::read_tar(*archive::read_frame(file_, frame, cancellation), writer);
    return writer.finish();
  }

  void check_end() const {
    const os::Cancellation cancellation;
    const auto end = archive::read_frame(file_, frames_.back(), cancellation);
    if (end->next() != archive::tar_end_marker() || !end->next().empty())
      throw archive::malformed("its end is corrupt");
  }

  const store::Cache& cache_;
  os::File file_;
  std::vector<ByteRange> frames_;
  Json contents_;
  std::vector<cuda::Tree> trees_;
  // Of all of them, in the order of their frames.
  std::vector<cuda::Artifact> artifacts_;
};

template <class Work>
auto reading(const store::Cache& cache, const Path& file, const Work& work) {
  try {
    BundleReader reader(cache, file);
    return work(reader);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::untrusted) throw;
    throw Error(error.kind(),
                fmt::format("the bundle {} is refused: {}", os::native(file), error.what()),
                "make it again with `minictk pack`");
  }
}

}  // namespace

void write_bundle(const Bundle& bundle, const Path& file, unsigned threads) {
  struct Part {
    Path root;
    Members members;
    std::string folder;
  };
  if (const auto found = os::info(file); found && found->type != os::FileInfo::Type::file) {
    throw Error(ErrorKind::request, os::native(file) + " is a folder, link, pipe or device",
                "name a plain file, such as cuda.tar.zst");
  }
  os::make_folders(file.parent());
  const os::LockedScratch scratch(file);
  std::vector<Part> parts{{scratch.path(), {}, contents_folder}};
  const auto& toolkit = bundle.front().tree;
  Json contents = {{"format", 1}, {"key", toolkit.key()}, {"selection", toolkit.to_json()}};
  for (const auto& [tree, entries] : std::span(bundle).subspan(1))
    contents[std::string(tree.tool()->role)] = tree.to_json();
  if (toolkit.has_stubs()) contents["ranges"] = Json::object();
  std::vector<std::uint64_t> sizes{0};
  for (const auto& [tree, entries] : bundle) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const auto& artifact = tree.artifacts[i];
      parts.push_back({entries[i].files(), packing_order(entries[i], tree.subset_of(artifact)),
                       artifact.label()});
      contents["listings"][artifact.label()] = store::contents_digest(parts.back().members).hex();
      if (entries[i].id.is_unverified_part())
        contents["ranges"][artifact.label()] = entries[i].id.origin;
      sizes.push_back(size_of(parts.back().members));
    }
  }
  const auto text = json_text(contents);
  os::write_file(scratch.path() / contents_file, text);
  parts.front().members = {{contents_file, Member::Type::file, text.size(), 0, content_hash(text)}};
  sizes.push_back(0);

  const auto frame_path = [&](std::size_t i) { return scratch.path() / std::to_string(i); };
  for_each_frame(threads, sizes, [&](std::size_t i, const os::Cancellation& cancellation) {
    archive::write_frame(os::File::create(frame_path(i)), sizes[i], [&](const auto& compress) {
      const auto sink = [&](std::string_view bytes) {
        cancellation.check();
        compress(bytes);
      };
      if (i == parts.size())
        sink(archive::tar_end_marker());
      else
        archive::write_tar_members(parts[i].root, parts[i].members, parts[i].folder, sink);
    });
  });

  auto whole = os::File::open_or_create(frame_path(0));
  sizes[0] = whole.size();
  for (std::size_t i = 1; i < sizes.size(); ++i) {
    const auto frame = os::File::open(frame_path(i));
    sizes[i] = frame.size();
    os::copy_contents(frame, whole, whole.size());
  }
  whole.write(whole.size(), archive::frame_index(sizes));
  whole.close();
  os::move(frame_path(0), file);
}

cuda::Tree read_bundle_tree(const store::Cache& cache, const Path& file) {
  return reading(cache, file, [](const BundleReader& reader) { return reader.tree(); });
}

Bundle restore_bundle(const store::Cache& cache, const Path& file, BundleSource source,
                      unsigned threads) {
  return reading(cache, file,
                 [&](BundleReader& reader) { return reader.restore(source, threads); });
}

store::EntryIds restored_entries(const store::Cache& cache, const cuda::Tree& tree) {
  store::EntryIds ids;
  for (const auto& name : split(cache.recall(last_restored(tree)).value_or(""), "\n")) {
    if (const auto id = store::EntryId::parse(name)) ids.push_back(*id);
  }
  if (!ids.empty()) return ids;
  // The first caches have no such record, and name them by the key's digest.
  const auto digest = split(tree.key(), "-").back();
  for (const auto& artifact : tree.artifacts)
    ids.push_back({.archive = artifact.sha256, .proof = store::Proof::bundle, .contents = digest});
  return ids;
}

}  // namespace minictk::install
