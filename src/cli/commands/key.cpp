#include "minictk/base/json.hpp"
#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/cli/output.hpp"

namespace minictk::cli {

void run_key(const Invocation& invocation) {
  const auto key = Chooser(invocation).select().key();
  print(invocation.wants_json() ? json_text({{"key", key}}) : key + "\n");
}

}  // namespace minictk::cli
