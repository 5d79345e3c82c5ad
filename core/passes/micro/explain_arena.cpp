#include <fmt/core.h>

#include "base/text.h"
#include "memory/micro_estimate.h"
#include "memory/peak_text.h"
#include "passes/micro/tradeoff.h"

namespace passlens::passes {

std::string explain_arena(const Model& model) {
  const memory::ArenaSize arena = memory::micro_arena(model);
  std::string text =
      fmt::format("The head takes {} and the tail, for {}, {}. {}", short_bytes(arena.head),
                  counted(model.operator_count(), "operator"), short_bytes(arena.tail), memory::peak_text(model));
  if (arena.planning > arena.total()) {
    text += fmt::format(" The runtime needs {} while it plans so many tensors.", short_bytes(arena.planning));
  }
  std::int64_t inputs = 0;
  bool has_float_input = false;
  for (const TensorId id : model.main().inputs) {
    inputs += model.main()[id].bytes();
    const auto readers = model.main().consumers(id);
    has_float_input |= is_float(model.main()[id].type) && !readers.empty() && readers.front()->kind == Kind::Quantize;
  }
  if (2 * inputs > arena.head) {
    text += fmt::format(" The inputs alone take {}{}.", short_bytes(inputs),
                        has_float_input ? "; --allow interface would make them integers" : "");
  }
  return text;
}

}  // namespace passlens::passes
