#include "ir/model.h"

#include "base/error.h"

namespace passlens {

const Graph& Model::graph(int index) const {
  if (index < 0 || index >= graph_count()) fail("there is no subgraph {}; the last is {}", index, graph_count() - 1);
  return *graphs[index];
}

int Model::operator_count() const {
  int count = 0;
  for (const auto& graph : graphs) count += graph->operator_count();
  return count;
}

bool Model::is_compiled() const {
  for (const auto& graph : graphs) {
    for (const Operator* op : graph->operators()) {
      if (op->custom_name == "ethos-u" || op->custom_name == "edgetpu-custom-op") return true;
    }
  }
  return false;
}

}  // namespace passlens
