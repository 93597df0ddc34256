#include "minictk/net/transfer.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <exception>
#include <memory>

#include "minictk/base/limits.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::net {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::uint64_t longest_error_page = 1U << 16U;

bool is_transient(CURLcode code) {
  constexpr std::array transient = {CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_RESOLVE_PROXY,
                                    CURLE_COULDNT_CONNECT,      CURLE_PARTIAL_FILE,
                                    CURLE_OPERATION_TIMEDOUT,   CURLE_SSL_CONNECT_ERROR,
                                    CURLE_GOT_NOTHING,          CURLE_SEND_ERROR,
                                    CURLE_RECV_ERROR,           CURLE_HTTP2,
                                    CURLE_HTTP2_STREAM};
  return std::ranges::find(transient, code) != transient.end();
}

bool is_transient_status(long status) { return status == 408 || status == 429 || status >= 500; }

class Exchange {
 public:
  Exchange(CURLM* multi, const Transfer& transfer, const ClientOptions& settings)
      : multi_(multi), transfer_(transfer), settings_(settings) {
    set_up_request();
    set_up_trust();
#if LIBCURL_VERSION_NUM >= 0x075700
    // Otherwise giving up waits for a name server that does not answer.
    set(CURLOPT_QUICK_EXIT, 1L);
#endif
    if (settings.aws) sign(*settings.aws);
    set(CURLOPT_HTTPHEADER, headers_.get());
    curl_multi_add_handle(multi_, easy_.get());
  }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() { curl_multi_remove_handle(multi_, easy_.get()); }

  // The multi interface lets this loop, not libcurl's one-second tick, notice a stall or Ctrl-C.
  std::optional<Failure> run(const os::Cancellation& cancellation) {
    for (int running = 1; curl_multi_perform(multi_, &running) == CURLM_OK && running > 0;) {
      cancellation.check();
      if (Clock::now() - last_byte_ > settings_.timeout) {
        if (status() >= 400) return judge(CURLE_OK);
        return Failure{.reason = fmt::format("timed out: {} data for {} s",
                                             unnoted_bytes_ > 0 ? "next to no" : "no",
                                             settings_.timeout.count()),
                       .hint = "check the network, or raise --timeout",
                       .is_transient = !settings_.is_optional,
                       .is_time_out = true};
      }
      curl_multi_poll(multi_, nullptr, 0, 50, nullptr);
    }
    if (thrown_) std::rethrow_exception(thrown_);
    if (is_declined_) return std::nullopt;
    int queued = 0;
    const auto* message = curl_multi_info_read(multi_, &queued);
    return judge(message != nullptr ? message->data.result : CURLE_FAILED_INIT);
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(easy_.get(), option, value);
  }

  void add_header(const std::string& header) {
    headers_.reset(curl_slist_append(headers_.release(), header.c_str()));
  }

  void set_up_request() {
    set(CURLOPT_URL, transfer_.url.secret_text().c_str());
    set(CURLOPT_USERAGENT, "minictk/" MINICTK_VERSION);
    set(CURLOPT_NOSIGNAL, 1L);
#if LIBCURL_VERSION_NUM >= 0x075700
    // Or Ctrl-C would wait for a name lookup that hangs.
    set(CURLOPT_QUICK_EXIT, 1L);
#endif
    set(CURLOPT_BUFFERSIZE, 512L * 1024);
    set(CURLOPT_ERRORBUFFER, error_text_.data());
    set(CURLOPT_WRITEFUNCTION, &Exchange::on_body);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_HEADERFUNCTION, &Exchange::on_header);
    set(CURLOPT_HEADERDATA, this);
    if (transfer_.end)
      set(CURLOPT_RANGE, fmt::format("{}-{}", transfer_.offset, *transfer_.end - 1).c_str());
    else if (transfer_.offset > 0)
      set(CURLOPT_RANGE, fmt::format("{}-", transfer_.offset).c_str());
    if (transfer_.upload == nullptr) return;
    set(CURLOPT_UPLOAD, 1L);
    set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(transfer_.upload->size()));
    set(CURLOPT_READFUNCTION, &Exchange::on_upload);
    set(CURLOPT_READDATA, this);
    set(CURLOPT_SEEKFUNCTION, &Exchange::on_rewind);
    set(CURLOPT_SEEKDATA, this);
  }

  void set_up_trust() {
    // libcurl would forward a session token to wherever a redirect led.
    set(CURLOPT_FOLLOWLOCATION, settings_.aws || transfer_.upload != nullptr ? 0L : 1L);
    set(CURLOPT_MAXREDIRS, limits::redirects);
    set(CURLOPT_NETRC, static_cast<long>(settings_.aws ? CURL_NETRC_IGNORED : CURL_NETRC_OPTIONAL));
    if (!settings_.netrc_file.empty()) set(CURLOPT_NETRC_FILE, settings_.netrc_file.c_str());
    set(CURLOPT_SSL_OPTIONS, static_cast<long>(CURLSSLOPT_REVOKE_BEST_EFFORT));
    const auto bundle =
        settings_.ca_file.empty() ? os::certificate_bundle() : Path(settings_.ca_file);
    for (const auto option : {CURLOPT_CAINFO, CURLOPT_PROXY_CAINFO}) {
      if (bundle) set(option, bundle->text().c_str());
    }
    if (!settings_.ca_folder.empty()) set(CURLOPT_CAPATH, settings_.ca_folder.c_str());
#if LIBCURL_VERSION_NUM >= 0x075500
    set(CURLOPT_PROTOCOLS_STR, "http,https");
#else
    set(CURLOPT_PROTOCOLS, static_cast<long>(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
  }

  void sign(const AwsCredentials& aws) {
    if (aws.access_key.empty()) return;
    set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:s3", aws.region).c_str());
    set(CURLOPT_USERNAME, aws.access_key.c_str());
    set(CURLOPT_PASSWORD, aws.secret_key.c_str());
    add_header("x-amz-content-sha256: UNSIGNED-PAYLOAD");
    if (!aws.session_token.empty()) add_header("x-amz-security-token: " + aws.session_token);
  }

  long status() const {
    long code = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &code);
    return code;
  }

  std::size_t take_header(std::string_view line) {
    const auto header = lower_case(line);
    if (header.starts_with("location:") && status() / 100 == 3) {
      // Judged at each hop, since HTTP may lead to HTTPS first.
      const auto next = trim(std::string_view(header).substr(9));
      is_downgrade_ = is_secure_ && next.starts_with("http:");
      is_secure_ = is_secure_ || next.starts_with("https:");
      if (is_downgrade_) return 0;
    }
    const std::string value(trim(line.substr(line.find(':') + 1)));
    if (header.starts_with("x-amz-bucket-region:")) region_ = value;
    if (status() / 100 != 2) return line.size();
    if (header.starts_with("etag:")) version_.tag = value;
    if (header.starts_with("last-modified:")) version_.date = value;
    if (header.starts_with("content-range:") && status() == 206) content_range_ = value;
    return line.size();
  }

  Reply reply() const {
    curl_off_t stated_length = -1;
    curl_easy_getinfo(easy_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &stated_length);
    const auto length = static_cast<std::uint64_t>(std::max<curl_off_t>(stated_length, 0));
    Reply reply{std::nullopt, version_};
    reply.version.size = length;

    // "bytes 10-19/100".
    auto fields = split(content_range_, " -/");
    fields.resize(4);
    const auto first = parse_number(fields[1]);
    const auto last = parse_number(fields[2]);
    if (!first || !last || *last < *first) return reply;
    const ByteRange range{*first, *last - *first + 1};
    if (stated_length >= 0 && length != range.size) return reply;
    reply.range = range;
    reply.version.size = parse_number(fields[3]).value_or(0);
    return reply;
  }

  std::size_t take_body(std::string_view bytes) {
    const bool is_success = status() / 100 == 2;
    if (is_success && !has_body_begun_ && transfer_.wants_body) {
      has_body_begun_ = true;
      is_declined_ = !transfer_.wants_body(reply());
    }
    if (is_declined_) return 0;
    // Reading an error page to its end is what keeps the connection.
    if (!is_success || !transfer_.sink) {
      discarded_ += bytes.size();
      return discarded_ <= longest_error_page ? bytes.size() : 0;
    }
    transfer_.sink(bytes);
    return bytes.size();
  }

  // Only a fair share of bytes restarts the time-out, or a drip would hold it off for ever.
  void note_progress(std::size_t bytes) {
    if (discarded_ == 0) unnoted_bytes_ += bytes;
    if (unnoted_bytes_ <
        limits::least_bytes_a_second * static_cast<std::uint64_t>(settings_.timeout.count()))
      return;
    unnoted_bytes_ = 0;
    last_byte_ = Clock::now();
  }

  // No exception may cross libcurl.
  template <class Work>
  static std::size_t guarded(void* self, std::size_t on_failure, const Work& work) {
    auto& exchange = *static_cast<Exchange*>(self);
    try {
      const std::size_t result = work(exchange);
      exchange.note_progress(result);
      return result;
    } catch (...) {
      exchange.thrown_ = std::current_exception();
      return on_failure;
    }
  }

  static std::size_t on_header(char* data, std::size_t /*one*/, std::size_t size, void* self) {
    return guarded(self, 0, [&](Exchange& exchange) { return exchange.take_header({data, size}); });
  }

  static std::size_t on_body(char* data, std::size_t /*one*/, std::size_t size, void* self) {
    return guarded(self, 0, [&](Exchange& exchange) { return exchange.take_body({data, size}); });
  }

  static std::size_t on_upload(char* data, std::size_t /*one*/, std::size_t size, void* self) {
    return guarded(self, CURL_READFUNC_ABORT, [&](Exchange& exchange) {
      const auto got = exchange.transfer_.upload->read(exchange.uploaded_, {data, size});
      exchange.uploaded_ += got;
      return got;
    });
  }

  // A connection may turn out to have been closed while it was idle.
  static int on_rewind(void* self, curl_off_t offset, int /*from_the_start*/) {
    static_cast<Exchange*>(self)->uploaded_ = static_cast<std::uint64_t>(offset);
    return CURL_SEEKFUNC_OK;
  }

  std::optional<Failure> judge(CURLcode code) const {
    if (is_downgrade_)
      return Failure{"refused a redirect from HTTPS to HTTP", "use a mirror that stays on HTTPS"};
    long tunnel = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_HTTP_CONNECTCODE, &tunnel);
    if (tunnel >= 300) {
      return Failure{
          fmt::format("the proxy answered HTTP {}", tunnel),
          tunnel == 407 ? "check the credentials in https_proxy" : "check https_proxy and no_proxy",
          0, is_transient_status(tunnel)};
    }
    const auto http = status();
    if (code == CURLE_OK && http / 100 == 2) return std::nullopt;
    if (code == CURLE_OK || http >= 400 || (http >= 300 && discarded_ > 0)) {
      curl_off_t pause = 0;
      curl_easy_getinfo(easy_.get(), CURLINFO_RETRY_AFTER, &pause);
      const bool is_denied = http == 401 || http == 403 || http == 407;
      return Failure{
          fmt::format("HTTP {}", http),
          is_denied ? "check the credentials, in the address or in ~/.netrc" : "",
          http,
          is_transient_status(http),
          std::chrono::seconds(std::clamp<curl_off_t>(pause, 0, settings_.is_optional ? 1 : 60)),
          region_};
    }
    std::string reason = error_text_[0] != 0 ? error_text_.data() : curl_easy_strerror(code);
    // libcurl has no code of its own for this, and quotes the address whole, password and all.
    if (reason.starts_with("Unsupported proxy"))
      return Failure{"the proxy's address is malformed, or of an unknown kind",
                     "write http_proxy, https_proxy or all_proxy as http://host:port"};
    if (contains(reason, "@") || transfer_.url.is_ambiguous()) reason = curl_easy_strerror(code);
    const bool is_tls = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
    if (is_tls)
      return Failure{"the certificate is not trusted: " + reason,
                     "set SSL_CERT_FILE to the bundle that holds your CA"};
    return Failure{.reason = reason,
                   .is_transient = is_transient(code),
                   .is_time_out = code == CURLE_OPERATION_TIMEDOUT};
  }

  CURLM* multi_;
  const Transfer& transfer_;
  const ClientOptions& settings_;
  std::array<char, CURL_ERROR_SIZE> error_text_{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr,
                                                                       curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
  Clock::time_point last_byte_ = Clock::now();
  std::exception_ptr thrown_;
  std::uint64_t uploaded_ = 0;
  std::uint64_t discarded_ = 0;
  std::uint64_t unnoted_bytes_ = 0;
  std::string region_;
  bool is_secure_ = transfer_.url.is_https();
  bool is_downgrade_ = false;
  FileVersion version_;
  std::string content_range_;
  bool has_body_begun_ = false;
  bool is_declined_ = false;
};

}  // namespace

std::shared_ptr<void> ConnectionPool::borrow() {
  // On first use, so that a cached toolkit never pays for starting TLS.
  static const auto started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK)
    throw Error(ErrorKind::machine,
                std::string("libcurl cannot start: ") + curl_easy_strerror(started));
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return {curl_multi_init(), curl_multi_cleanup};
  auto multi = std::move(idle_.back());
  idle_.pop_back();
  return multi;
}

std::optional<Failure> ConnectionPool::perform(const Transfer& transfer,
                                               const ClientOptions& settings,
                                               const os::Cancellation& cancellation) {
  auto multi = borrow();
  auto failure = Exchange(multi.get(), transfer, settings).run(cancellation);
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(multi));
  return failure;
}

std::string library_versions() {
  const auto* info = curl_version_info(CURLVERSION_NOW);
  return fmt::format("libcurl {} ({})", info->version,
                     info->ssl_version != nullptr ? info->ssl_version : "no TLS");
}

}  // namespace minictk::net
