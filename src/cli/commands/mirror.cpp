#include "minictk/base/json.hpp"
#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/cli/output.hpp"
#include "minictk/source/write_mirror.hpp"

namespace minictk::cli {

void run_mirror(const Invocation& invocation) {
  Chooser chooser(invocation);
  const auto folder = invocation.path_of(invocation.arguments.operands.front());
  source::write_mirror(chooser.mirrors(), chooser.select_each(chooser.wishes().platforms()),
                       folder);
  print(invocation.wants_json() ? json_text({{"mirror", os::native(folder)}})
                                : os::native(folder) + "\n");
}

}  // namespace minictk::cli
