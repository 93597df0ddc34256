#include "minictk/select/fallback.hpp"

#include <fmt/format.h>

#include "minictk/net/client.hpp"
#include "minictk/select/source_order.hpp"

namespace minictk::select {
namespace {

using cuda::SourceName;

constexpr auto blocked_memo = "pins/blocked-source";

std::optional<SourceName> recall_source(const Context& context, const std::string& memo) {
  const auto name = context.settings().refresh ? std::nullopt : context.cache().recall(memo);
  for (const auto& row : cuda::source_rows) {
    if (name == row.name) return row.source;
  }
  return std::nullopt;
}

// A firewall before NVIDIA's server stays. An outage of conda-forge ends, and costs gigabytes
// meanwhile.
std::optional<SourceName> recall_blocked(const Context& context) {
  const auto source = recall_source(context, blocked_memo);
  const bool has_lapsed =
      source == SourceName::conda && !context.cache().was_remembered_today(blocked_memo);
  return has_lapsed ? std::nullopt : source;
}

bool is_outage(const Error& failure) {
  return failure.kind() == ErrorKind::unavailable &&
         dynamic_cast<const net::NotFound*>(&failure) == nullptr;
}

Decision from_source(Decision decision, SourceName source) {
  decision.sources = {source};
  return decision;
}

// What a user can do whose one source is out of reach.
std::string hint_at_other_source(const Decision& decision,
                                 const std::vector<cuda::Platform>& platforms) {
  auto open = decision;
  open.sources = {SourceName::nvidia, SourceName::conda};
  if (sources_that_serve(open, platforms).size() < 2)
    return "conda-forge, the other source, has no such toolkit";
  if (decision.sources.size() > 1)
    return "NVIDIA has answered this request before, and --refresh lets conda-forge serve it";
  if (decision.facts.lock)
    return "conda-forge has the same files: `minictk lock --source conda` pins those";
  return "conda-forge has the same files: add --source conda";
}

void try_alone(Context& context, const Decision& decision,
               const std::vector<cuda::Platform>& platforms, SourceName source,
               const Attempt& attempt) {
  try {
    attempt(from_source(decision, source));
  } catch (const Error& error) {
    const bool is_nvidia = source == SourceName::nvidia;
    const bool was_remembered = decision.sources.size() > 1 && error.kind() != ErrorKind::request;
    if ((!is_nvidia && !was_remembered) || context.settings().offline ||
        !context.sources().may_give_way(source, error))
      throw;
    const auto hint = is_nvidia ? hint_at_other_source(decision, platforms)
                                : "conda-forge has answered this request before, and --refresh "
                                  "lets NVIDIA's server serve it";
    throw Error(error.kind(), error.what(),
                error.hint().empty() ? hint : error.hint() + "; " + hint);
  }
}

class Turns {
 public:
  Turns(Context& context, const Decision& decision, SourceOrder order, const Attempt& attempt)
      : context_(context), decision_(decision), order_(std::move(order)), attempt_(attempt) {}

  // Gives the one that served.
  SourceName run() {
    // The order may grow meanwhile.
    for (std::size_t turn = 0; turn < order_.size(); ++turn) {
      const auto source = order_[turn];
      const auto failure = try_one(source, turn + 1 < order_.size());
      if (!failure) {
        if (turn == 0 && source != usual()) say("is out of reach (as it was earlier)", source);
        if (!lack_.empty() && source != usual()) say("cannot serve this (" + lack_ + ")", source);
        context_.sources().channel().set_optional(false);
        remember_who_is_blocked(source);
        return source;
      }
      note_failure(source, *failure);
      if (turn > 0 || source != usual()) continue;
      if (failure->is_outage)
        say(fmt::format("is out of reach ({})", failure->error.what()), order_[1]);
      else
        lack_ = failure->error.what();
    }
    throw Error(ErrorKind::unavailable,
                "no source can serve this request\n  " + join(causes_, "\n  "),
                join(hints_, "\n  "));
  }

 private:
  struct Failure {
    Error error;
    bool is_outage = false;
  };

  SourceName usual() const { return decision_.source(); }

  // Nothing if the attempt has succeeded.
  std::optional<Failure> try_one(SourceName source, bool is_another_left) {
    auto& sources = context_.sources();
    if (const auto cause = sources.why_blocked(source))
      return Failure{Error(ErrorKind::unavailable, *cause,
                           "check the network and any proxy, or name another place with --mirror"),
                     true};
    auto narrowed = from_source(decision_, source);
    // NVIDIA has all that there is, so only a source that comes before it by choice must match
    // that.
    narrowed.refuses_gaps = is_another_left && source == usual() && source != SourceName::nvidia;
    // A firewall that has stopped one source may well stop the other.
    sources.channel().set_optional(narrowed.refuses_gaps || blocked_);
    try {
      attempt_(narrowed);
      return std::nullopt;
    } catch (const Incomplete& incomplete) {
      order_.push_back(source);
      return Failure{incomplete};
    } catch (const Error& error) {
      if (!sources.may_give_way(source, error)) throw;
      return Failure{error, is_outage(error)};
    }
  }

  void say(const std::string& state, SourceName next) const {
    if (context_.settings().offline) return;
    context_.tell({{Remark::Level::note,
                    fmt::format("note: {} {}, so {} is used; --refresh tries it again",
                                source_row(usual()).title, state, source_row(next).title)}});
  }

  void note_failure(SourceName source, const Failure& failure) {
    const auto& title = source_row(source).title;
    const auto& error = failure.error;
    if (failure.is_outage) blocked_ = source;
    causes_.push_back(fmt::format("{}: {}", title, error.what()));
    if (!error.hint().empty()) hints_.push_back(fmt::format("for {}, {}", title, error.hint()));
  }

  void remember_who_is_blocked(SourceName served) const {
    if (context_.settings().offline) return;
    const auto cache = context_.cache();
    if (blocked_)
      cache.remember(blocked_memo, source_name(*blocked_));
    else if (cache.recall(blocked_memo) == source_name(served))
      cache.remember(blocked_memo, "");
  }

  Context& context_;
  const Decision& decision_;
  SourceOrder order_;
  const Attempt& attempt_;
  std::optional<SourceName> blocked_;
  // Why the usual source did not serve. It is told only if the other does, since it may be a typo.
  std::string lack_;
  Strings causes_;
  Strings hints_;
};

SourceName try_sources(Context& context, const Decision& decision,
                       const std::vector<cuda::Platform>& platforms,
                       std::optional<SourceName> answered, const Attempt& attempt) {
  auto order = sources_that_serve(decision, platforms);
  if (order.size() > 1)
    order = in_order_to_try(order, {answered, answered ? std::nullopt : recall_blocked(context)});
  if (order.size() > 1) return Turns(context, decision, order, attempt).run();
  try_alone(context, decision, platforms, order.front(), attempt);
  return order.front();
}

}  // namespace

void with_a_source(Context& context, const Decision& decision,
                   const std::vector<cuda::Platform>& platforms, const Attempt& attempt,
                   const IsCached& is_cached) {
  if (sources_that_serve(decision, platforms).size() == 1) {
    try_sources(context, decision, platforms, std::nullopt, attempt);
    return;
  }
  const auto memo = store::Cache::memo_for("pins", request_identity(decision));
  const auto remembered = recall_source(context, memo);
  auto answered = remembered;
  for (const auto source : sources_that_serve(decision, platforms)) {
    if (!answered && is_cached(from_source(decision, source))) answered = source;
  }
  const auto source = try_sources(context, decision, platforms, answered, attempt);
  if (source != remembered) context.cache().remember(memo, source_name(source));
}

void with_a_source_to_list(Context& context, const Decision& decision, const Attempt& attempt,
                           const IsCached& is_cached) {
  const std::vector platforms{decision.platform};
  const auto order = in_order_to_try(sources_that_serve(decision, platforms),
                                     {.blocked = recall_blocked(context)});
  const bool is_known = order.size() > 1 && is_cached(from_source(decision, order.front()));
  try_sources(context, decision, platforms, is_known ? std::optional(order.front()) : std::nullopt,
              attempt);
}

}  // namespace minictk::select
