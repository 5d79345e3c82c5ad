#include "memory/peak_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "base/text.h"
#include "ir/describe.h"
#include "memory/lifetimes.h"

namespace passlens::memory {

std::string peak_text(const Model& model) {
  constexpr std::ptrdiff_t kNamed = 3;
  const Graph& graph = model.main();
  const LiveMemory live(model);
  if (live.peak_position() < 0) return {};
  const std::vector<Lifetime> held = live.tensors_at(live.peak_position());
  std::vector<std::string> parts;
  for (std::ptrdiff_t index = 0; index < std::min(kNamed, std::ssize(held)); ++index) {
    const Lifetime& life = held[index];
    const char* role = life.first < 0 ? "the input " : graph.is_output(life.tensor) ? "the output " : "";
    parts.push_back(fmt::format("{}{} ({})", role, form_text(graph[life.tensor]), short_bytes(life.bytes)));
  }
  if (std::ssize(held) > kNamed) parts.push_back(fmt::format("and {} more", std::ssize(held) - kNamed));
  return fmt::format("Live memory peaks at {} in {}{}{}.", short_bytes(live.peak()),
                     printable(graph.operators()[live.peak_position()]->label()), parts.empty() ? "" : ", holding ",
                     joined(parts));
}

}  // namespace passlens::memory
