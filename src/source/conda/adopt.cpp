#include "minictk/source/conda/adopt.hpp"

#include <fmt/format.h>

#include <set>

#include "minictk/base/limits.hpp"
#include "minictk/source/partial.hpp"

namespace minictk::source::conda {
namespace {

archive::Header header_of(const Path& file, const os::FileInfo& found, std::string name) {
  using Type = archive::Header::Type;
  if (found.type == os::FileInfo::Type::link)
    return {.name = std::move(name), .type = Type::symlink, .link = os::read_symlink(file)};
  const auto type = found.type == os::FileInfo::Type::file ? Type::file : Type::special;
  return {std::move(name), type, found.mode, found.size};
}

}  // namespace

std::vector<PackageFile> list_files(const Micromamba& micromamba, const cuda::Packages& packages) {
  std::vector<PackageFile> files;
  for (const auto& package : packages) {
    const auto folder = micromamba.verified_folder(package);
    if (!os::is_folder(folder))
      throw Error(ErrorKind::untrusted, "micromamba could not unpack " + package.file,
                  "it matches the channel's checksum, so report it to whoever publishes it");
    const auto first = files.size();
    os::walk(folder, [&](const Path& file, const os::FileInfo& found) {
      files.push_back({header_of(file, found, file.text().substr(folder.text().size() + 1)), file});
    });
    // Of two files for one place the first wins, so the order must not be the filesystem's.
    std::ranges::sort(
        std::span(files).subspan(first), {},
        [](const PackageFile& file) -> const std::string& { return file.header.name; });
  }
  return files;
}

void rewrite(PackageFile& file, const std::function<std::string(std::string)>& change) {
  if (file.header.type != archive::Header::Type::file || file.header.size > limits::source_bytes)
    return;
  const auto text = change(os::read_file(file.file).value_or(""));
  os::write_file(file.file, text);
  file.header.size = text.size();
}

Members adopt(const std::vector<PackageFile>& files, const store::Staging& staging,
              const Sha256& digest, std::uint64_t size, const std::string& label) {
  std::set<std::string> absent;
  for (const auto& file : files) {
    if (file.is_absent) absent.insert(file.header.name);
  }
  auto rules = archive::Rules::for_archive(digest, size, false);
  rules.leave_out = [&](const Member& member) { return absent.contains(member.path); };
  archive::Writer writer(staging.files(), rules);
  try {
    for (const auto& file : files) {
      os::Cancellation().check();
      auto header = file.header;
      header.name.insert(0, label + "/");
      if (auto* member = writer.admit(header)) writer.take(*member, file.file);
    }
    return writer.finish();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::untrusted) throw;
    throw UnsafeArchive(fmt::format("the packages of {} are refused: {}", label, error.what()));
  }
}

}  // namespace minictk::source::conda
