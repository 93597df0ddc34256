#include "properties.hpp"

#include <lzma.h>

#include <algorithm>

#include "../elf_sample.hpp"
#include "minictk/archive/arrival.hpp"
#include "minictk/archive/xz_index.hpp"
#include "minictk/archive/xz_reader.hpp"
#include "minictk/archive/zip_directory.hpp"
#include "minictk/cuda/build_log.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/provides.hpp"
#include "minictk/cuda/releases.hpp"
#include "minictk/detect/ignore_rules.hpp"
#include "minictk/detect/mentions.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/project/edit.hpp"
#include "minictk/project/lock_file.hpp"
#include "minictk/project/project_file.hpp"
#include "minictk/store/receipt.hpp"

namespace minictk::fuzz {
namespace {

// Foreign input may be refused. What minictk itself has written may not.
template <class Check>
bool without_refusal(const Check& check) {
  try {
    return check();
  } catch (const Error&) {
    return false;
  }
}

bool version_keeps_its_label(const std::string& input) {
  const auto version = cuda::Version::parse(input);
  return !version || (version->label() == input && version->begins_with(*version) &&
                      (input.size() >= 60 || cuda::scan_index(cuda::manifest_name(*version)) ==
                                                 cuda::Versions{*version}));
}

bool list_is_stable(const std::string& input) {
  const auto list = cuda::parse_list(input);
  const auto has_plain_stem = [](const std::string& name) {
    return !contains(cuda::stem_of(name), "-");
  };
  return std::ranges::all_of(list, has_plain_stem) &&
         without_refusal([&] { return cuda::parse_list("," + join(list, ",")) == list; });
}

bool index_is_sorted_and_real(const std::string& input) {
  const auto releases = cuda::scan_index(input);
  return std::ranges::is_sorted(releases, std::greater<>()) &&
         std::ranges::all_of(releases, [&](const auto& release) {
           return contains(input, cuda::manifest_name(release));
         });
}

bool path_stays_inside(const std::string& input) {
  const auto path = RelativePath::parse(input);
  return !path || (follow_links(path->text(), {}) == path->text() &&
                   RelativePath::parse(path->text()) == path &&
                   (!path->fits_windows() || !contains(input, ":")));
}

bool receipt_round_trips(const std::string& input) {
  // With a right checksum, so that the lines themselves are reached.
  std::string checksum(16, '0');
  auto hash = content_hash(input);
  for (auto digit = checksum.rbegin(); digit != checksum.rend(); ++digit, hash >>= 4U)
    *digit = "0123456789abcdef"[hash & 15U];
  const auto members = store::parse_receipt(input + checksum + "\n");
  return !members || store::parse_receipt(store::receipt_text(*members)) == members;
}

bool lock_round_trips(const std::string& input) {
  const auto text = project::LockFile::parse(input, "lock").to_text();
  return without_refusal([&] { return project::LockFile::parse(text, "lock").to_text() == text; });
}

std::uint8_t* bytes_of(std::string& text) { return reinterpret_cast<std::uint8_t*>(text.data()); }

std::string xz_example(bool has_two_streams) {
  std::string plain(3000, 'a');
  std::string packed(4096, '\0');
  lzma_mt options{};
  options.threads = 1;
  options.block_size = 1024;
  options.check = LZMA_CHECK_CRC32;
  lzma_stream stream = LZMA_STREAM_INIT;
  if (lzma_stream_encoder_mt(&stream, &options) != LZMA_OK) return {};
  stream.next_in = bytes_of(plain);
  stream.avail_in = plain.size();
  stream.next_out = bytes_of(packed);
  stream.avail_out = packed.size();
  for (auto result = LZMA_OK; result == LZMA_OK;) result = lzma_code(&stream, LZMA_FINISH);
  std::size_t size = stream.total_out;
  lzma_end(&stream);
  if (!has_two_streams) return packed.substr(0, size);
  // A second stream, whose one block does not state its sizes.
  if (lzma_easy_encoder(&stream, 0, LZMA_CHECK_CRC64) != LZMA_OK) return {};
  stream.next_in = bytes_of(plain);
  stream.avail_in = plain.size();
  for (auto result = LZMA_OK; result == LZMA_OK;) result = lzma_code(&stream, LZMA_FINISH);
  size += stream.total_out;
  lzma_end(&stream);
  return packed.substr(0, size);
}

template <class Use>
auto with_file(const std::string& contents, const Use& use) {
  const os::Scratch scratch(os::absolute("fuzz"));
  const auto file = os::File::create(scratch.path());
  file.write(0, contents);
  archive::Arrival arrival(file, contents.size());
  arrival.grow_to(contents.size());
  return use(arrival);
}

// liblzma's own stream decoder is the oracle.
bool xz_agrees_with_liblzma(const std::string& input) {
  constexpr std::size_t most = 1U << 18U;
  std::string expected(most, '\0');
  std::uint64_t memory = 66U << 20U;
  std::size_t read = 0;
  std::size_t written = 0;
  auto packed = input;
  const auto match =
      lzma_stream_buffer_decode(&memory, LZMA_CONCATENATED, nullptr, bytes_of(packed), &read,
                                packed.size(), bytes_of(expected), &written, most);
  expected.resize(written);
  return with_file(input, [&](archive::Input& file) {
    archive::Scheduler scheduler(2, 1U << 30U);
    const os::Cancellation cancellation;
    archive::XzReader reader(file, scheduler, cancellation, false);
    std::string decoded;
    try {
      for (auto bytes = reader.next(); !bytes.empty() && decoded.size() < most;
           bytes = reader.next())
        decoded += bytes;
    } catch (const Error&) {
      return match != LZMA_OK;
    }
    return decoded.size() >= most || (match == LZMA_OK && decoded == expected);
  });
}

std::string decoded_from(std::uint64_t offset, archive::Input& file,
                         const archive::XzIndex* index) {
  archive::Scheduler scheduler(2, 1U << 30U);
  const os::Cancellation cancellation;
  archive::XzReader reader(file, scheduler, cancellation, true, index);
  reader.skip(offset);
  std::string decoded;
  for (auto bytes = reader.next(); !bytes.empty(); bytes = reader.next()) decoded += bytes;
  return decoded;
}

// Reading from the front is the oracle, unless it refuses a part that the hop never sees.
bool xz_hops_agree_with_reading(const std::string& input) {
  return with_file(input, [&](archive::Input& file) {
    const auto index = archive::XzIndex::read(file, os::Cancellation());
    if (!index || index->blocks.empty()) return true;
    const auto& last = index->blocks.back();
    if (last.stored.end() >= input.size()) return false;
    if (last.decoded.end() > 1U << 18U) return true;
    const auto middle = last.decoded.end() / 2;
    const auto hopped = decoded_from(middle, file, &*index);
    return hopped.size() == last.decoded.end() - middle &&
           hopped == decoded_from(middle, file, nullptr);
  });
}

std::string zip_example() {
  const std::string local = std::string("PK\3\4", 4) + std::string(26, '\0');
  auto entry = std::string("PK\1\2", 4) + std::string(42, '\0') + "t/a";
  entry[28] = 3;
  auto end = std::string("PK\5\6", 4) + std::string(18, '\0');
  end[10] = 1;
  end[12] = static_cast<char>(entry.size());
  end[16] = static_cast<char>(local.size());
  return local + entry + end;
}

bool zip_members_lie_in_the_file(const std::string& input) {
  return with_file(input, [&](archive::Input& file) {
    return std::ranges::all_of(archive::read_zip_directory(file), [&](const auto& member) {
      const auto data = archive::find_zip_data(file, member);
      return contains(input, member.header.name) && data > member.header_offset &&
             data <= input.size() && member.stored_size <= input.size() - data;
    });
  });
}

bool mentions_lie_on_a_line(const std::string& input) {
  using detect::Language;
  auto mentions = detect::mentions_in_source(input);
  for (const auto language :
       {Language::cmake, Language::make, Language::python, Language::rust_or_zig, Language::go,
        Language::autoconf, Language::bazel, Language::lua, Language::cargo, Language::pyproject,
        Language::requirements})
    std::ranges::copy(detect::mentions_in_build_file(input, language).components,
                      std::back_inserter(mentions));
  const auto lines = 1 + static_cast<std::size_t>(std::ranges::count(input, '\n'));
  return std::ranges::all_of(mentions,
                             [&](const auto& one) { return one.line >= 1 && one.line <= lines; });
}

bool last_ignore_rule_decides(const std::string& input) {
  using Match = detect::IgnoreRules::Match;
  return detect::IgnoreRules("a\n" + input).match("b/a", true) != Match::none &&
         detect::IgnoreRules(input + "\n!a").match("b/a", true) == Match::kept;
}

bool log_gives_known_names(const std::string& input) {
  cuda::BuildLog log;
  log.read(input);
  log.finish();
  return std::ranges::all_of(log.missing(), [](const std::string& name) {
    return cuda::provider_of(name) || !contains(cuda::no_provider(name).what(), "no component is");
  });
}

bool elf_names_lie_in_the_file(const std::string& input) {
  const auto elf = detect::read_elf_in(input).value_or(detect::Elf());
  const auto lies_in_it = [&](const std::string& name) { return contains(input, name); };
  return std::ranges::all_of(elf.needed, lies_in_it) &&
         std::ranges::all_of(elf.search_path, lies_in_it) &&
         std::ranges::all_of(elf.named, lies_in_it);
}

bool edit_keeps_all_else(const std::string& input) {
  const auto before = project::ProjectFile::parse(input, "file");
  const auto after =
      project::ProjectFile::parse(project::with_component(input, "npp", "file"), "file");
  auto expected = before.spec;
  expected.components = after.spec.components;
  expected.with = after.spec.with;
  return after.prefix == before.prefix && after.subsets == before.subsets &&
         after.spec == expected &&
         (contains(after.spec.components, "npp") || contains(after.spec.with, "npp"));
}

}  // namespace

std::vector<Property> properties() {
  const auto lock =
      R"({"format":2,"request":{"cuda":"12.9","with":["a"],"slim":true},"platforms":{"linux-64":{"cuda":"12.9.1","platform":"linux-64","slim":true,"components":[{"name":"a","product":"cuda","release":"12.9.1","path":"a.zip","size":1,"sha256":")" +
      std::string(64, 'a') + R"("}]}}})";
  return {{"version", version_keeps_its_label, "2.32.6-cuda12.9"},
          {"list", list_is_stable, R"(["nvcc", "libcublas-dev-12-9, cudnn@9"])"},
          {"index", index_is_sorted_and_real,
           "<a href='redistrib_12.9.1.json'>redistrib_12.10.0.json</a>"},
          {"path", path_stays_inside, "./top/a/..b//con.h"},
          {"receipt", receipt_round_trips, "f\t3\t17\tab\tbin/a\t\nl\t0\t0\t0\tlib64\tlib\n"},
          {"lock", lock_round_trips, lock},
          {"project", edit_keeps_all_else,
           "cuda = '12'\nwith = [\n 'npp', # ]\n \"a, b\"]\nprefix = 'x'"},
          {"sources", mentions_lie_on_a_line,
           "#if 0\n/* */R\"(\n)\"\n#endif\n#include <npp.h>\nif(a)\n\t'-lnpp' #[[ ]] \"\"\""},
          {"ignore", last_ignore_rule_decides, "/b/**/[!a-c]*\\?\n!a/"},
          {"log", log_gives_known_names, "ld: cannot find \x1b[m-lnpp: x\n  CUDA::cufft"},
          {"elf", elf_names_lie_in_the_file,
           detect::elf_with({"libc.so.6"}, "libnvrtc.so.12", "$ORIGIN")},
          {"xz", xz_agrees_with_liblzma, xz_example(true)},
          {"xz-index", xz_hops_agree_with_reading, xz_example(false)},
          {"zip", zip_members_lie_in_the_file, zip_example()}};
}

bool holds_or_refuses(const Property& property, const std::string& input) {
  try {
    return property.holds(input);
  } catch (const Error& error) {
    return error.kind() != ErrorKind::machine;
  }
}

}  // namespace minictk::fuzz
