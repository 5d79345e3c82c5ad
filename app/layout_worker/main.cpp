// passlens-layout: runs Graphviz's dot on the pieces that Passlens sends it. See diagram/layout/worker_protocol.h.

#include <graphviz/gvc.h>
#include <graphviz/gvplugin.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <span>
#include <string>
#include <vector>

#include "diagram/layout/worker_protocol.h"

// NOLINTNEXTLINE(readability-identifier-naming): Graphviz's name.
extern "C" gvplugin_library_t gvplugin_dot_layout_LTX_library;

namespace passlens::diagram {
namespace {

constexpr double kPointsPerInch = 72;
constexpr std::size_t kNodeFields = sizeof(WorkerNode) / sizeof(std::int32_t);
constexpr std::size_t kEdgeFields = sizeof(WorkerEdge) / sizeof(std::int32_t);

/// cgraph takes its strings as `char*`, so they are passed by value here.
void declare(Agraph_t* graph, int kind, std::string name, std::string value) {
  agattr(graph, kind, name.data(), value.data());
}

void set(void* object, std::string name, std::string value) {
  agset(object, name.data(), value.data());
}

/// A row of record fields, one for each port.
std::string fields(char prefix, int count) {
  std::string row = "{";
  for (int port = 0; port < count; ++port) row += (port > 0 ? "|<" : "<") + (prefix + std::to_string(port)) + ">";
  return row + "}";
}

Agraph_t* empty_graph() {
  std::string name = "piece";
  Agraph_t* graph = agopen(name.data(), Agdirected, nullptr);
  declare(graph, AGRAPH, "nodesep", "0.3");
  declare(graph, AGRAPH, "splines", "none");
  declare(graph, AGNODE, "shape", "box");
  declare(graph, AGNODE, "fixedsize", "true");
  declare(graph, AGNODE, "fontsize", "1");
  declare(graph, AGNODE, "margin", "0");
  for (const char* attribute : {"label", "width"}) declare(graph, AGNODE, attribute, "");
  for (const char* attribute : {"tailport", "headport", "weight"}) declare(graph, AGEDGE, attribute, "");
  return graph;
}

Agnode_t* add_node(Agraph_t* graph, const WorkerNode& box) {
  Agnode_t* node = agnode(graph, nullptr, 1);
  set(node, "width", std::to_string(box.width / kPointsPerInch));
  if (box.inputs > 1 || box.outputs > 1) {
    set(node, "shape", "record");
    set(node, "label", "{" + fields('i', box.inputs) + "|" + fields('o', box.outputs) + "}");
  }
  return node;
}

WorkerMessage answer(GVC_t* context, std::span<const std::int32_t> request) {
  Agraph_t* graph = empty_graph();
  std::vector<WorkerNode> boxes;
  std::vector<Agnode_t*> nodes;
  auto rest = request.subspan(1);
  for (; std::ssize(nodes) < request.front(); rest = rest.subspan(kNodeFields)) {
    boxes.push_back({rest[0], rest[1], rest[2]});
    nodes.push_back(add_node(graph, boxes.back()));
  }
  for (; !rest.empty(); rest = rest.subspan(kEdgeFields)) {
    const WorkerEdge link{rest[0], rest[1], rest[2], rest[3], rest[4]};
    Agedge_t* edge = agedge(graph, nodes.at(link.from), nodes.at(link.to), nullptr, 1);
    if (boxes[link.from].outputs > 1) set(edge, "tailport", "o" + std::to_string(link.from_port) + ":s");
    if (boxes[link.to].inputs > 1) set(edge, "headport", "i" + std::to_string(link.to_port) + ":n");
    set(edge, "weight", std::to_string(link.weight));
  }
  WorkerMessage centres;
  if (gvLayout(context, graph, "dot") == 0) {
    for (Agnode_t* node : nodes) centres.push_back(static_cast<std::int32_t>(std::lround(ND_coord(node).x)));
    gvFreeLayout(context, graph);
  }
  agclose(graph);
  return centres;
}

int serve() {
  if (isatty(STDIN_FILENO) != 0) {
    std::fputs("passlens-layout is started by passlens, to lay out graphs; it is not run by hand\n", stderr);
    return 2;
  }
  // Naming the one plug-in spares the search for the others, and the loading of their font libraries.
  const std::array<lt_symlist_t, 2> plugins{
      {{"gvplugin_dot_layout_LTX_library", &gvplugin_dot_layout_LTX_library}, {nullptr, nullptr}}};
  GVC_t* context = gvContextPlugins(plugins.data(), 0);
  while (const auto request = receive_message(STDIN_FILENO)) {
    if (request->empty() || !send_message(STDIN_FILENO, answer(context, *request))) break;
  }
  gvFreeContext(context);
  return 0;
}

}  // namespace
}  // namespace passlens::diagram

int main() {
  return passlens::diagram::serve();
}
