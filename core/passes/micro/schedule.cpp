#include "passes/micro/schedule.h"

#include <algorithm>
#include <bitset>
#include <iterator>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "memory/lifetimes.h"
#include "rewrite/rewriter.h"

namespace passlens::passes {
namespace {

constexpr int kWindow = 128;
constexpr std::size_t kBeamWidth = 96;
constexpr int kMostRounds = 24;

/// Operators of the window, by their place in it.
using Set = std::bitset<kWindow>;

/// A beam search for the best order of consecutive operators, given what is live around them.
class WindowSearch {
 public:
  WindowSearch(const Graph& graph, const std::vector<memory::Lifetime>& lifetimes, const OperatorIds& order, int begin,
               int end)
      : nodes_(end - begin) {
    std::unordered_map<TensorId, int> producers;
    std::unordered_map<TensorId, Set> readers;
    int last_impure = -1;
    for (int index = 0; index < end - begin; ++index) {
      const Operator& op = graph[order[begin + index]];
      for (const TensorId id : op.inputs) {
        if (const auto found = producers.find(id); found != producers.end()) nodes_[index].waits_for.set(found->second);
        readers[id].set(index);
      }
      for (const TensorId id : op.outputs) producers[id] = index;
      if (is_pure(graph, op)) continue;
      if (last_impure >= 0) nodes_[index].waits_for.set(last_impure);
      last_impure = index;
    }
    for (const memory::Lifetime& life : lifetimes) {
      if (life.last < begin || life.first >= end) continue;
      (life.first < begin ? live_before_ : nodes_[life.first - begin].made) += life.bytes;
      if (life.last >= end) continue;
      Set users = readers[life.tensor];
      if (life.first >= begin) users.set(life.first - begin);
      for (int index = 0; index < end - begin; ++index) {
        if (users[index]) nodes_[index].may_free.emplace_back(users, life.bytes);
      }
    }
  }

  /// Places in the window, in their new order; empty unless its peak is below `to_beat`.
  Ints run(std::int64_t to_beat) const {
    std::vector<std::vector<State>> levels{{{.live = live_before_}}};
    while (levels.size() <= nodes_.size()) {
      levels.push_back(successors(levels.back(), to_beat));
      if (levels.back().empty()) return {};
    }
    Ints order(nodes_.size());
    for (int level = static_cast<int>(nodes_.size()), at = 0; level > 0; at = levels[level--][at].parent) {
      order[level - 1] = levels[level][at].latest;
    }
    return order;
  }

 private:
  struct Node {
    Set waits_for;
    std::int64_t made = 0;
    /// Tensors that go once all those operators have run.
    std::vector<std::pair<Set, std::int64_t>> may_free;
  };
  struct State {
    Set done{};
    std::int64_t live = 0;
    std::int64_t peak = 0;
    /// How far operators have moved, so that of equal orders the most familiar wins.
    int disorder = 0;
    int parent = 0;
    int latest = 0;
  };

  std::vector<State> successors(const std::vector<State>& states, std::int64_t to_beat) const {
    std::vector<State> next;
    for (int parent = 0; parent < std::ssize(states); ++parent) {
      const State& from = states[parent];
      for (int index = 0, skipped = 0; index < std::ssize(nodes_); ++index) {
        const Node& node = nodes_[index];
        if (from.done[index]) continue;
        ++skipped;
        if ((node.waits_for & ~from.done).any() || from.live + node.made >= to_beat) continue;
        State state{from.done,
                    from.live + node.made,
                    std::max(from.peak, from.live + node.made),
                    from.disorder + skipped - 1,
                    parent,
                    index};
        state.done.set(index);
        for (const auto& [users, bytes] : node.may_free) state.live -= (users & ~state.done).none() ? bytes : 0;
        next.push_back(state);
      }
    }
    return best_of(std::move(next));
  }

  /// Half the beam is for the leanest states, and half for those nearest the present order, which is known to finish.
  static std::vector<State> best_of(std::vector<State> states) {
    const auto leaner = [](const State& a, const State& b) {
      return std::tie(a.peak, a.live, a.disorder, a.parent, a.latest) <
             std::tie(b.peak, b.live, b.disorder, b.parent, b.latest);
    };
    std::sort(states.begin(), states.end(), leaner);
    std::unordered_set<Set> seen;
    std::erase_if(states, [&](const State& state) { return !seen.insert(state.done).second; });
    if (states.size() <= kBeamWidth) return states;
    std::stable_sort(states.begin() + kBeamWidth / 2, states.end(),
                     [](const State& a, const State& b) { return a.disorder < b.disorder; });
    states.resize(kBeamWidth);
    return states;
  }

  std::vector<Node> nodes_;
  std::int64_t live_before_ = 0;
};

}  // namespace

OperatorIds leanest_order(const Graph& graph, const Progress& progress) {
  Graph trial = graph;
  OperatorIds order;
  for (const Operator* op : graph.operators()) order.push_back(op->id);
  const int count = graph.operator_count();
  for (int round = 0; round < kMostRounds && count > 0; ++round) {
    progress.poll();
    const std::vector<memory::Lifetime> lifetimes = memory::lifetimes_of(trial);
    const std::vector<std::int64_t> live = memory::summed_bytes(lifetimes, count);
    const auto peak = std::max_element(live.begin(), live.end());
    Ints places;
    int begin = 0;
    int end = 0;
    // A narrow window can succeed where a wide one takes in another peak that cannot be lowered yet.
    for (int width = kWindow; width >= kWindow / 8 && places.empty(); width /= 2) {
      begin = std::clamp(static_cast<int>(peak - live.begin()) - width / 2, 0, std::max(count - width, 0));
      end = std::min(begin + width, count);
      places = WindowSearch(graph, lifetimes, order, begin, end).run(*peak);
    }
    if (places.empty()) break;
    const OperatorIds window(order.begin() + begin, order.begin() + end);
    for (int index = 0; index < end - begin; ++index) {
      order[begin + index] = window[places[index]];
      trial.move(window[places[index]], end < count ? order[end] : OperatorId::None);
    }
  }
  return order;
}

}  // namespace passlens::passes
