// x * relu6(x + 3) / 6, however it is spelt   =>   HARD_SWISH
#include <algorithm>

#include "passes/recover/activation.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

std::optional<Activator> as_hard_swish(const Formula& formula) {
  if (!formula.equals([](double x, std::size_t) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; })) return std::nullopt;
  return Activator{{.kind = Kind::HardSwish}};
}

const Registration kPass({"recover-hard-swish", "Put a HARD_SWISH back together", recover<as_hard_swish>,
                          Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
