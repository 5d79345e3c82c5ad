#include "passes/micro/split_options.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <memory>
#include <unordered_set>
#include <utility>

#include "memory/lifetimes.h"
#include "memory/micro_support.h"

namespace passlens::passes {
namespace {

constexpr int kLongestRegion = 18;
constexpr int kMostHotOperators = 400;
constexpr std::int64_t kMostWork = 12'000'000;
constexpr std::array kPartCounts{2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 32};

/// What is live between each operator and the next.
std::vector<std::int64_t> live_between(const Graph& graph) {
  std::vector<memory::Lifetime> lifetimes = memory::lifetimes_of(graph);
  std::erase_if(lifetimes, [](const memory::Lifetime& life) { return life.first == life.last; });
  for (memory::Lifetime& life : lifetimes) --life.last;
  return memory::summed_bytes(lifetimes, graph.operator_count());
}

class Finder {
 public:
  Finder(const Model& model, const Goal& goal)
      : graph_(model.main()),
        goal_(goal),
        operators_(graph_.operators()),
        live_after_(live_between(graph_)),
        pricer_(goal.aliasing.value_or(memory::Aliasing::None)) {
    const auto clusters = memory::form_clusters(graph_, goal.aliasing.value_or(memory::Aliasing::None));
    found_.live = memory::live_bytes(clusters, graph_.operator_count());
    for (const Signature& signature : model.signatures) {
      for (const auto* ports : {&signature.inputs, &signature.outputs}) {
        for (const Signature::Port& port : *ports) {
          if (signature.subgraph == 0) named_.insert(port.tensor);
        }
      }
    }
  }

  SplitOptions find() {
    find_floor();
    // The regions that hold an operator all end within kLongestRegion of it.
    std::vector<bool> searched(operators_.size());
    const Ints hot = hot_positions();
    for (int done = 0; done < std::ssize(hot) && found_.live[hot[done]] > found_.floor; ++done) {
      const int position = hot[done];
      if (pricer_.work() > kMostWork) {
        found_.floor = found_.live[position];
        break;
      }
      goal_.progress.report("Pricing strips and channel groups",
                            static_cast<double>(done) / static_cast<double>(hot.size()));
      for (int last = position; last < std::min(position + kLongestRegion, graph_.operator_count()); ++last) {
        if (!searched[last]) add_regions_ending_at(last);
        searched[last] = true;
      }
      raise_floor_to_best_at(position);
    }
    std::stable_sort(found_.options.begin(), found_.options.end(),
                     [](const SplitOption& a, const SplitOption& b) { return a.last < b.last; });
    return std::move(found_);
  }

 private:
  void find_floor() {
    std::int64_t inputs = 0;
    for (const memory::Lifetime& life : memory::lifetimes_of(graph_)) inputs += life.first < 0 ? life.bytes : 0;
    found_.floor = std::max(inputs, live_after_.back());
  }

  /// Highest first. What is left out raises the floor.
  Ints hot_positions() {
    Ints hot;
    for (int position = 0; position < graph_.operator_count(); ++position) {
      if (found_.live[position] > found_.floor) hot.push_back(position);
    }
    std::stable_sort(hot.begin(), hot.end(), [&](int a, int b) { return found_.live[a] > found_.live[b]; });
    if (hot.size() > kMostHotOperators) {
      found_.floor = found_.live[hot[kMostHotOperators]];
      hot.resize(kMostHotOperators);
    }
    return hot;
  }

  void raise_floor_to_best_at(int position) {
    std::int64_t best = found_.live[position];
    for (const SplitOption& option : found_.options) {
      if (option.first <= position && position <= option.last) best = std::min(best, option.cost.peak);
    }
    found_.floor = std::max(found_.floor, best);
  }

  /// The outermost axis that has rows, the last axis, and for other layers than images the one before it.
  Ints axes_of(const Operator& op) const {
    if (op.output() == TensorId::None) return {};
    const Shape& shape = graph_[op.output()].shape;
    const bool is_image = as_pool(graph_, &op) || info_of(op.kind).category == Category::Convolution;
    Ints axes;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      const bool is_last = axis == shape.rank() - 1;
      const bool is_promising = axes.empty() || is_last || (axis == shape.rank() - 2 && !is_image);
      if (shape[axis] > 1 && is_promising && (is_last ? goal_.splits_channels : goal_.splits_rows))
        axes.push_back(axis);
    }
    return axes;
  }

  /// Whether the runtime can cut and join every value that needs it, and no signature names one that would go.
  bool can_border(const Region& region) const {
    return std::all_of(region.values().begin(), region.values().end(), [&](const Region::Value& value) {
      const DataType type = graph_[value.tensor].type;
      if (value.producer >= 0 && !value.is_needed_later && named_.contains(value.tensor)) return false;
      return value.axis == SplitRule::kWhole ||
             (memory::micro_has_kernel(Kind::Slice, type) && memory::micro_has_kernel(Kind::Concatenation, type));
    });
  }

  void add_regions_ending_at(int last) {
    for (const int axis : axes_of(*operators_[last])) {
      Region region(graph_, *operators_[last], axis);
      std::int64_t whole_peak = 0;
      for (int first = last; first > last - kLongestRegion && region.grow() && can_border(region); --first) {
        whole_peak = std::max(whole_peak, found_.live[first]);
        if (whole_peak <= found_.floor) continue;
        add_counts({{std::make_shared<const Region>(region), {}}, {}, first, last, live_after_[last]}, whole_peak);
      }
    }
  }

  /// More parts are tried while they save more head than they cost in tail.
  void add_counts(SplitOption option, std::int64_t whole_peak) {
    SplitCost best{.peak = whole_peak};
    int failures = 0;
    for (const int count : kPartCounts) {
      const std::optional<SplitCost> cost = pricer_.balance(option.split, count, option.live_after);
      if (!cost) return;
      if (cost->peak + cost->tail >= best.peak + best.tail) {
        if (++failures == 2) return;
        continue;
      }
      failures = 0;
      best = option.cost = *cost;
      found_.options.push_back(option);
      if (cost->peak <= found_.floor) return;
    }
  }

  const Graph& graph_;
  const Goal& goal_;
  std::vector<const Operator*> operators_;
  std::vector<std::int64_t> live_after_;
  std::unordered_set<TensorId> named_;
  SplitPricer pricer_;
  SplitOptions found_;
};

}  // namespace

SplitOptions find_split_options(const Model& model, const Goal& goal) {
  return Finder(model, goal).find();
}

}  // namespace passlens::passes
