// x/2 * (1 + tanh(sqrt(2/pi) * (x + 0.044715 x^3))), or x/2 * (1 + erf(x/sqrt(2))), however it is spelt   =>   GELU
#include <cmath>
#include <numbers>

#include "passes/recover/activation.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

double with_erf(double x, std::size_t /*channel*/) {
  return x / 2 * (1 + std::erf(x / std::numbers::sqrt2));
}

double with_tanh(double x, std::size_t /*channel*/) {
  constexpr double kCubic = 0.044715;
  return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + kCubic * x * x * x)));
}

std::optional<Activator> as_gelu(const Formula& formula) {
  const bool approximate = formula.equals(with_tanh);
  if (!approximate && !formula.equals(with_erf)) return std::nullopt;
  return Activator{{.kind = Kind::Gelu, .attributes = {{"approximate", approximate}}}};
}

const Registration kPass({"recover-gelu", "Put a GELU back together", recover<as_gelu>, Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
