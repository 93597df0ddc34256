#include "minictk/select/way_out.hpp"

namespace minictk::select {

bool may_conda_help(Context& context, const Error& error) {
  if (error.kind() != ErrorKind::unavailable || context.settings().offline ||
      !context.has_met_dead_mirrors())
    return false;
  try {
    const auto& decision = context.decision();
    return source::conda::may_have_toolkit(decision.platform,
                                           cuda::Version::parse(decision.spec.normalized().cuda));
  } catch (const Error&) {
    return false;
  }
}

}  // namespace minictk::select
