#include "passes/each_operator.h"

#include <algorithm>

namespace passlens::passes {

void visit_operators(Rewriter& rewriter, const std::function<void(const Operator&)>& visit) {
  constexpr std::size_t kFanIn = 128;
  const Graph& graph = rewriter.graph();
  const int count_at_first = graph.operator_count();
  bool has_postponed = true;
  for (std::size_t most_origins = kFanIn; has_postponed; most_origins *= kFanIn) {
    has_postponed = false;
    const auto is_large = [&](TensorId id) {
      const Operator* producer = graph.producer(id);
      return producer && producer->origins.size() > most_origins;
    };
    rewriter.for_each_operator([&](const Operator& op) {
      // Origins pile up only as operators merge, and looking at every producer is most of an idle pass.
      if (graph.operator_count() < count_at_first && std::any_of(op.inputs.begin(), op.inputs.end(), is_large)) {
        has_postponed = true;
      } else {
        visit(op);
      }
    });
  }
}

}  // namespace passlens::passes
