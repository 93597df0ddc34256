#include "minictk/archive/tar.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <cerrno>
#include <exception>
#include <filesystem>
#include <memory>

#include "minictk/base/limits.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::archive {
namespace {

using Handle = std::unique_ptr<::archive, decltype(&archive_free)>;

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

// Names are bytes on Linux. On Windows only the wide forms escape the C locale's code page.
std::string name_in(archive_entry* entry, const char* (*raw)(archive_entry*),
                    const wchar_t* (*wide)(archive_entry*)) {
  if (!os::is_windows) return text_or_empty(raw(entry));
  const auto* name = wide(entry);
  const auto encoded = std::filesystem::path(name != nullptr ? name : L"").u8string();
  return {encoded.begin(), encoded.end()};
}

void set_name(archive_entry* entry, void (*raw)(archive_entry*, const char*),
              void (*wide)(archive_entry*, const wchar_t*), const std::string& name) {
  if (os::is_windows)
    wide(entry, std::filesystem::path(std::u8string(name.begin(), name.end())).wstring().c_str());
  else
    raw(entry, name.c_str());
}

Header header_of(archive_entry* entry) {
  Header header{name_in(entry, archive_entry_pathname, archive_entry_pathname_w),
                Header::Type::special, static_cast<unsigned>(archive_entry_perm(entry)),
                static_cast<std::uint64_t>(archive_entry_size(entry)),
                name_in(entry, archive_entry_hardlink, archive_entry_hardlink_w)};
  const auto type = archive_entry_filetype(entry);
  if (!header.link.empty())
    header.type = Header::Type::hard_link;
  else if (type == AE_IFREG)
    header.type = Header::Type::file;
  else if (type == AE_IFDIR)
    header.type = Header::Type::folder;
  else if (type == AE_IFLNK) {
    header.type = Header::Type::symlink;
    header.link = name_in(entry, archive_entry_symlink, archive_entry_symlink_w);
  }
  return header;
}

class TarReader {
 public:
  TarReader(Stream& stream, Writer& writer) : stream_(stream), writer_(writer) {
    archive_read_support_format_tar(tar_.get());
    if (os::is_windows) archive_read_set_options(tar_.get(), "hdrcharset=UTF-8");
    require(archive_read_open2(tar_.get(), this, nullptr, on_read, on_skip, nullptr));
  }

  void run() {
    for (archive_entry* entry = nullptr; next_header(entry);) {
      auto* member = writer_.admit(header_of(entry));
      if (member == nullptr) continue;
      stream_.will_read_to(static_cast<std::uint64_t>(archive_filter_bytes(tar_.get(), 0)) +
                           member->size);
      copy_data(writer_.open(*member));
    }
    // A tar's padding is kilobytes; anything like this much after it is a bomb.
    std::uint64_t trailing = 0;
    while (const auto size = stream_.next().size()) {
      trailing += size;
      if (trailing > 64 * limits::mebibyte)
        throw malformed("it has data past the limit after the tar's end");
    }
  }

 private:
  std::string error_text() const { return text_or_empty(archive_error_string(tar_.get())); }

  void require(int result) const {
    if (thrown_) std::rethrow_exception(thrown_);
    if (result == ARCHIVE_FATAL && archive_errno(tar_.get()) == ENOMEM) throw std::bad_alloc();
    if (result != ARCHIVE_OK && result != ARCHIVE_EOF)
      throw malformed("its tar is corrupt or cut short: " + in_quotes(error_text()));
  }

  bool next_header(archive_entry*& entry) const {
    const int result = archive_read_next_header(tar_.get(), &entry);
    // In the C locale a UTF-8 pax name draws this warning, and comes through intact.
    const bool is_charset_warning =
        result == ARCHIVE_WARN && contains(error_text(), "can't be converted");
    require(is_charset_warning ? ARCHIVE_OK : result);
    return result != ARCHIVE_EOF;
  }

  void copy_data(Writer::Output output) const {
    const void* data = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    int result = ARCHIVE_OK;
    while ((result = archive_read_data_block(tar_.get(), &data, &size, &offset)) == ARCHIVE_OK)
      output.write({static_cast<const char*>(data), size});
    require(result);
    output.finish();
  }

  // No exception may cross libarchive.
  template <class Work>
  static la_int64_t guarded(void* self, const Work& work) {
    auto& reader = *static_cast<TarReader*>(self);
    try {
      return static_cast<la_int64_t>(work(reader));
    } catch (...) {
      reader.thrown_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  static la_ssize_t on_read(::archive* /*tar*/, void* self, const void** data) {
    return static_cast<la_ssize_t>(guarded(self, [&](TarReader& reader) {
      const auto bytes = reader.stream_.next();
      // Headers and the data of folders are bytes too, though the writer never sees them.
      reader.bytes_read_ += bytes.size();
      if (reader.bytes_read_ > reader.writer_.byte_limit() + (limits::members * 4096)) {
        throw malformed("it unpacks past the limit of " + human_size(reader.writer_.byte_limit()));
      }
      *data = bytes.data();
      return bytes.size();
    }));
  }

  static la_int64_t on_skip(::archive* /*tar*/, void* self, la_int64_t bytes) {
    return guarded(self, [&](TarReader& reader) {
      return reader.stream_.skip(static_cast<std::uint64_t>(bytes)) ? bytes : 0;
    });
  }

  Stream& stream_;
  Writer& writer_;
  std::exception_ptr thrown_;
  std::uint64_t bytes_read_ = 0;
  Handle tar_{archive_read_new(), archive_free};
};

// libarchive lays out the header; the data goes straight to the sink.
std::string header_bytes(const Member& member, const std::string& name) {
  struct Collected {
    std::array<char, (4 * limits::path_bytes) + 4096> bytes{};
    std::size_t size = 0;
  } collected;
  // On closing, libarchive pads the member with zeros; what does not fit is dropped.
  const auto collect = [](::archive*, void* self, const void* data, std::size_t size) {
    auto& into = *static_cast<Collected*>(self);
    into.size += std::string_view(static_cast<const char*>(data), size)
                     .copy(into.bytes.data() + into.size, into.bytes.size() - into.size);
    return static_cast<la_ssize_t>(size);
  };
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                            archive_entry_free);
  const Handle tar(archive_write_new(), archive_free);
  archive_write_set_format_gnutar(tar.get());
  if (os::is_windows) archive_write_set_options(tar.get(), "hdrcharset=UTF-8");
  archive_write_set_bytes_per_block(tar.get(), 0);
  archive_write_open(tar.get(), &collected, nullptr, collect, nullptr);
  set_name(entry.get(), archive_entry_set_pathname, archive_entry_copy_pathname_w, name);
  archive_entry_set_filetype(entry.get(), member.is_file() ? AE_IFREG : AE_IFLNK);
  archive_entry_set_perm(entry.get(), member.type == Member::Type::file ? 0644 : 0755);
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(member.size));
  if (!member.is_file())
    set_name(entry.get(), archive_entry_set_symlink, archive_entry_copy_symlink_w,
             member.link_target);
  if (archive_write_header(tar.get(), entry.get()) != ARCHIVE_OK)
    throw Error(ErrorKind::machine, "cannot pack " + in_quotes(name));
  return {collected.bytes.data(), collected.size};
}

}  // namespace

void read_tar(Stream& stream, Writer& writer) { TarReader(stream, writer).run(); }

void write_tar_members(const Path& root, const Members& members, const std::string& top_folder,
                       const std::function<void(std::string_view)>& sink) {
  for (const auto& member : members) {
    sink(header_bytes(member, top_folder + "/" + member.path));
    if (!member.is_file()) continue;
    ContentHasher hasher;
    os::for_each_chunk(os::File::open(root / member.path), [&](std::string_view bytes) {
      hasher.update(bytes);
      sink(bytes);
    });
    if (hasher.finish() != member.hash) {
      throw Error(ErrorKind::untrusted, os::native(root / member.path) + " is damaged",
                  "run `minictk cache verify`, then try again");
    }
    sink(std::string((512 - (member.size % 512)) % 512, '\0'));
  }
}

std::string tar_end_marker() {
  std::string marker(1024, '\0');
  return marker;
}

}  // namespace minictk::archive
