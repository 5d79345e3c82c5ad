// relu(x) - slope * relu(-x), however it is spelt   =>   PRELU, or LEAKY_RELU if there is one slope
#include <algorithm>
#include <array>

#include "ir/values.h"
#include "passes/recover/activation.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

std::optional<Activator> as_prelu(const Formula& formula) {
  std::vector<float> slopes = formula.at(std::array{-1.0F});
  for (float& slope : slopes) slope = -slope;
  if (!formula.equals([&](double x, std::size_t channel) { return x < 0 ? x * slopes[channel] : x; })) {
    return std::nullopt;
  }
  if (std::count(slopes.begin(), slopes.end(), slopes.front()) == std::ssize(slopes)) {
    return Activator{{.kind = Kind::LeakyRelu, .attributes = {{"alpha", double{slopes.front()}}}}};
  }
  Tensor alpha = make_constant(DataType::Float32, formula.channels(), slopes);
  alpha.name = "alpha";
  return Activator{{.kind = Kind::Prelu}, alpha};
}

const Registration kPass({"recover-prelu", "Put a PRELU or LEAKY_RELU back together", recover<as_prelu>,
                          Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
