// Dinic's algorithm. A question whose node stays on the source's side of the cut is answered yes.
#include "passes/permute/min_cut.h"

#include <algorithm>

namespace passlens::passes {
namespace {

constexpr std::int64_t kUncuttable = std::int64_t{1} << 62;

}  // namespace

Choices::Choices(int count)
    : count_(static_cast<std::size_t>(count)), source_(count_), sink_(count_ + 1), leaving_(count_ + 2) {}

void Choices::charge_if_any(std::span<const int> questions, bool answer, std::int64_t cost) {
  if (questions.empty() || cost == 0) return;
  const std::size_t any = leaving_.size();
  leaving_.emplace_back();
  if (answer) {
    connect(any, sink_, cost);
    for (const int question : questions) connect(static_cast<std::size_t>(question), any, kUncuttable);
  } else {
    connect(source_, any, cost);
    for (const int question : questions) connect(any, static_cast<std::size_t>(question), kUncuttable);
  }
}

std::vector<bool> Choices::cheapest() {
  while (find_levels()) saturate_shortest_paths();
  std::vector<bool> answers(count_);
  for (std::size_t node = 0; node < count_; ++node) answers[node] = levels_[node] >= 0;
  return answers;
}

void Choices::connect(std::size_t from, std::size_t to, std::int64_t capacity) {
  leaving_[from].push_back(edges_.size());
  edges_.push_back({to, capacity});
  leaving_[to].push_back(edges_.size());
  edges_.push_back({from, 0});
}

bool Choices::find_levels() {
  levels_.assign(leaving_.size(), -1);
  levels_[source_] = 0;
  std::vector<std::size_t> queue{source_};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const std::size_t node = queue[next];
    for (const std::size_t index : leaving_[node]) {
      const Edge& edge = edges_[index];
      if (edge.room == 0 || levels_[edge.to] >= 0) continue;
      levels_[edge.to] = levels_[node] + 1;
      queue.push_back(edge.to);
    }
  }
  return levels_[sink_] >= 0;
}

void Choices::saturate_shortest_paths() {
  std::vector<std::size_t> tried(leaving_.size());
  std::vector<std::size_t> path;
  while (true) {
    const std::size_t node = path.empty() ? source_ : edges_[path.back()].to;
    if (node == sink_) {
      push_along(path);
    } else if (tried[node] < leaving_[node].size()) {
      const std::size_t index = leaving_[node][tried[node]];
      if (edges_[index].room > 0 && levels_[edges_[index].to] == levels_[node] + 1) {
        path.push_back(index);
      } else {
        ++tried[node];
      }
    } else {
      if (path.empty()) return;
      levels_[node] = -1;
      path.pop_back();
    }
  }
}

void Choices::push_along(std::vector<std::size_t>& path) {
  const auto narrowest = std::min_element(
      path.begin(), path.end(), [&](std::size_t a, std::size_t b) { return edges_[a].room < edges_[b].room; });
  const std::int64_t flow = edges_[*narrowest].room;
  for (const std::size_t index : path) {
    edges_[index].room -= flow;
    edges_[index ^ 1U].room += flow;
  }
  path.erase(narrowest, path.end());
}

}  // namespace passlens::passes
