#include "minictk/detect/elf.hpp"

#include <algorithm>
#include <vector>

#include "minictk/base/error.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/cuda/soname.hpp"
#include "minictk/os/cancellation.hpp"

namespace minictk::detect {
namespace {

// The sizes and the numbers of ELF's 64-bit form.
constexpr std::size_t file_header_bytes = 64;
constexpr std::size_t segment_header_bytes = 56;
constexpr std::size_t section_header_bytes = 64;
constexpr std::size_t dynamic_entry_bytes = 16;
constexpr unsigned et_exec = 2;
constexpr unsigned et_dyn = 3;
constexpr unsigned pt_load = 1;
constexpr unsigned pt_dynamic = 2;
constexpr unsigned sht_progbits = 1;
constexpr unsigned dt_needed = 1;
constexpr unsigned dt_strtab = 5;
constexpr unsigned dt_rpath = 15;
constexpr unsigned dt_runpath = 29;
constexpr unsigned dt_flags_1 = 0x6ffffffb;
constexpr unsigned df_1_pie = 0x8000000;

constexpr std::size_t longest_library_name = 48;
constexpr std::size_t longest_version = 16;
constexpr std::size_t longest_string = 4096;

Error damaged(const std::string& fault) { return {ErrorKind::untrusted, fault}; }

// Little-endian. `bytes` is long enough, since `ElfReader::bytes_at` gives all or throws.
std::uint64_t field(std::string_view bytes, std::size_t offset, std::size_t width) {
  std::uint64_t value = 0;
  for (auto i = width; i > 0; --i)
    value = (value << 8U) | static_cast<unsigned char>(bytes.at(offset + i - 1));
  return value;
}

std::string architecture_of(std::string_view header) {
  const bool is_64_bit_little_endian = header[4] == 2 && header[5] == 1;
  const auto type = field(header, 16, 2);
  if (!is_64_bit_little_endian || (type != et_exec && type != et_dyn)) return "";
  switch (field(header, 18, 2)) {
    case 21: return "ppc64le";
    case 62: return "x86_64";
    case 183: return "aarch64";
    default: return "";
  }
}

struct Extent {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  // Once it is loaded.
  std::uint64_t address = 0;
};

void add_once(Strings& names, const std::string& name) {
  if (names.size() < limits::names_in_a_binary && !contains(names, name)) names.push_back(name);
}

class ElfReader {
 public:
  ElfReader(const ReadAt& read, std::uint64_t size) : read_(read), size_(size) {}

  Elf run() {
    const auto header = bytes_at(0, file_header_bytes);
    elf_.architecture = architecture_of(header);
    if (elf_.architecture.empty()) return elf_;
    read_segments(header);
    // A static program loads nothing by DT_NEEDED, but may still call dlopen.
    elf_.is_library = dynamic_ && field(header, 16, 2) == et_dyn;
    if (dynamic_) read_dynamic(*dynamic_);
    auto data = data_sections(header);
    search(data.empty() ? loaded_ : data);
    std::erase_if(elf_.named, [&](const std::string& name) { return contains(elf_.needed, name); });
    return elf_;
  }

 private:
  bool lies_inside(std::uint64_t offset, std::uint64_t size) const {
    return offset <= size_ && size <= size_ - offset;
  }

  std::string bytes_at(std::uint64_t offset, std::uint64_t size) const {
    if (!lies_inside(offset, size)) throw damaged("it is cut short");
    std::string bytes(size, '\0');
    if (read_(offset, bytes) != size) throw damaged("it is cut short");
    return bytes;
  }

  std::string string_at(std::uint64_t offset) const {
    if (offset >= size_) throw damaged("a name lies past its end");
    auto text = bytes_at(offset, std::min<std::uint64_t>(longest_string, size_ - offset));
    text.resize(std::min(text.size(), text.find('\0')));
    return text;
  }

  void read_segments(std::string_view header) {
    const auto count = field(header, 56, 2);
    if (field(header, 54, 2) != segment_header_bytes) throw damaged("its header is malformed");
    const auto table = bytes_at(field(header, 32, 8), count * segment_header_bytes);
    for (std::size_t at = 0; at < table.size(); at += segment_header_bytes) {
      const auto type = field(table, at, 4);
      const Extent extent{field(table, at + 8, 8), field(table, at + 32, 8),
                          field(table, at + 16, 8)};
      // A file of debugging symbols has the segments without their bytes.
      if ((type != pt_load && type != pt_dynamic) || extent.size == 0) continue;
      if (!lies_inside(extent.offset, extent.size)) throw damaged("it is cut short");
      if (type == pt_load)
        loaded_.push_back(extent);
      else
        dynamic_ = extent;
    }
  }

  std::uint64_t offset_of(std::uint64_t address) const {
    for (const auto& segment : loaded_) {
      if (address >= segment.address && address - segment.address < segment.size)
        return segment.offset + (address - segment.address);
    }
    throw damaged("its table of names lies in no segment");
  }

  void read_dynamic(const Extent& segment) {
    const auto entries = bytes_at(segment.offset, std::min(segment.size, limits::mebibyte));
    std::uint64_t names = 0;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> wanted;
    for (std::size_t at = 0; at + dynamic_entry_bytes <= entries.size();
         at += dynamic_entry_bytes) {
      const auto tag = field(entries, at, 8);
      const auto value = field(entries, at + 8, 8);
      if (tag == 0) break;
      if (tag == dt_strtab) names = value;
      if (tag == dt_flags_1 && (value & df_1_pie) != 0) elf_.is_library = false;
      if (tag == dt_needed || tag == dt_rpath || tag == dt_runpath) wanted.emplace_back(tag, value);
    }
    if (wanted.size() > limits::names_in_a_binary) throw damaged("it needs too many libraries");
    const auto has = [&](std::uint64_t tag) {
      return std::ranges::count(wanted, tag, &std::pair<std::uint64_t, std::uint64_t>::first) > 0;
    };
    elf_.is_path_inherited = has(dt_rpath) && !has(dt_runpath);
    for (const auto& [tag, position] : wanted) {
      if (tag == dt_rpath && !elf_.is_path_inherited) continue;
      const auto text = string_at(offset_of(names) + std::min(position, size_));
      for (const auto& piece : split(text, tag == dt_needed ? "" : ":"))
        add_once(tag == dt_needed ? elf_.needed : elf_.search_path, piece);
    }
  }

  // Most of a CUDA library is code for the CPU and the GPU, which these leave out. The loader needs
  // no sections, so a file whose table is missing or wrong is not damaged.
  std::vector<Extent> data_sections(std::string_view header) const {
    const auto start = field(header, 40, 8);
    const auto bytes = field(header, 60, 2) * section_header_bytes;
    const auto names_at = field(header, 62, 2) * section_header_bytes;
    if (names_at >= bytes || !lies_inside(start, bytes)) return {};
    const auto table = bytes_at(start, bytes);
    const auto names_offset = field(table, names_at + 24, 8);
    const auto names_size = std::min(field(table, names_at + 32, 8), limits::mebibyte);
    if (!lies_inside(names_offset, names_size)) return {};
    const auto names = bytes_at(names_offset, names_size);

    std::vector<Extent> sections;
    for (std::size_t at = 0; at < table.size(); at += section_header_bytes) {
      const auto name = std::string_view(names).substr(std::min(field(table, at, 4), names_size));
      const bool is_data =
          name.starts_with(".rodata") || name.starts_with(".lrodata") || name.starts_with(".data");
      const Extent extent{field(table, at + 24, 8), field(table, at + 32, 8)};
      if (is_data && field(table, at + 4, 4) == sht_progbits &&
          lies_inside(extent.offset, extent.size))
        sections.push_back(extent);
    }
    return sections;
  }

  void search(std::vector<Extent> extents) {
    std::ranges::sort(extents, {}, &Extent::offset);
    std::uint64_t searched_to = 0;
    std::uint64_t total = 0;
    for (const auto& extent : extents) {
      const auto start = std::max(extent.offset, searched_to);
      searched_to = std::max(extent.offset + extent.size, searched_to);
      total += searched_to - start;
      if (total > limits::data_in_a_binary) throw damaged("it has more than 4 GiB of data");
      search_between(start, searched_to);
    }
  }

  // Each piece ends where no name can go on, so that none is seen cut in two.
  void search_between(std::uint64_t start, std::uint64_t end) {
    constexpr std::size_t piece_bytes = 1U << 18U;
    constexpr auto overlap = longest_library_name + longest_version + 4;
    std::string buffer(std::min<std::uint64_t>(piece_bytes, end - start), '\0');
    while (start < end) {
      os::Cancellation().check();
      const auto size = std::min<std::uint64_t>(buffer.size(), end - start);
      if (read_(start, std::span(buffer).first(size)) != size) throw damaged("it is cut short");
      auto piece = std::string_view(buffer).substr(0, size);
      if (start + size < end) {
        const auto last_name = piece.substr(size - overlap).rfind("lib");
        piece.remove_suffix(last_name == std::string_view::npos ? 0 : overlap - last_name);
      }
      for (const auto& name : sonames_in(piece)) add_once(elf_.named, name);
      // The cut may have fallen inside "lib" itself.
      start += start + size < end ? piece.size() - 2 : size;
    }
  }

  const ReadAt& read_;
  std::uint64_t size_;
  Elf elf_;
  std::vector<Extent> loaded_;
  std::optional<Extent> dynamic_;
};

// Such as ".12.4". Empty if `rest` begins with anything else.
std::string_view version_at_start_of(std::string_view rest) {
  rest = rest.substr(0, longest_version);
  if (!rest.starts_with('.')) return {};
  const auto version = rest.substr(0, rest.find_first_not_of(".0123456789"));
  return version.substr(0, version.find_last_not_of('.') + 1);
}

}  // namespace

Strings sonames_in(std::string_view bytes) {
  Strings names;
  for (auto end = bytes.find(".so"); end != std::string_view::npos;
       end = bytes.find(".so", end + 3)) {
    const auto before = std::min(end, longest_library_name);
    // Rust and Go keep their strings with nothing between them, so a name may begin anywhere.
    const auto start = bytes.substr(end - before, before).rfind("lib");
    if (start == std::string_view::npos) continue;
    const auto length = before - start + 3 + version_at_start_of(bytes.substr(end + 3)).size();
    const auto name = bytes.substr(end - before + start, length);
    if (name == "libcuda.so.1" || name == "libcuda.so" || cuda::Soname::parse(name))
      add_once(names, std::string(name));
  }
  return names;
}

bool is_for_another_machine(std::string_view start, const std::string& architecture) {
  return start.size() >= file_header_bytes && start.starts_with("\177ELF") &&
         architecture_of(start) != architecture;
}

std::optional<Elf> read_elf(const ReadAt& read, std::uint64_t size) {
  std::string magic(4, '\0');
  if (read(0, magic) != magic.size() || magic != "\177ELF") return std::nullopt;
  return ElfReader(read, size).run();
}

}  // namespace minictk::detect
