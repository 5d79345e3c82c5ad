#include "diagram/blocks.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "diagram/card_text.h"

namespace passlens::diagram {
namespace {

using Operators = std::vector<const Operator*>;

constexpr int kDeepestScope = 16;
constexpr int kFewestRepeatedOperators = 6;
/// A period is looked for among this many later places where the same few operators follow one another.
constexpr int kPeriodsTried = 24;
constexpr int kLeadOperators = 3;

void add_groups(const Operators& operators, std::vector<Block>& blocks) {
  std::map<std::string_view, std::size_t> by_label;
  for (const Operator* op : operators) {
    if (op->group.empty()) continue;
    const auto [found, is_new] = by_label.try_emplace(op->group, blocks.size());
    if (is_new) blocks.push_back({Block::Source::Group, "group:" + op->group, short_name(op->group)});
    blocks[found->second].operators.push_back(op->id);
  }
}

/// Finds runs in which the sequence of operator types and shapes repeats itself, comparing stretches by their hashes.
class Repetitions {
 public:
  Repetitions(const Graph& graph, const Operators& operators) : graph_(graph), operators_(operators) {
    constexpr std::uint64_t kBase = 0x9E3779B97F4A7C15;
    for (const Operator* op : operators) {
      const auto computed = std::ranges::count_if(
          op->inputs, [&](TensorId id) { return id != TensorId::None && !graph[id].is_constant(); });
      std::uint64_t signature = static_cast<std::uint64_t>(op->kind) << 16U | static_cast<std::uint64_t>(computed);
      if (op->output() != TensorId::None) {
        for (const int size : graph[op->output()].shape.sizes())
          signature = (signature ^ signature >> 29U) * kBase + size;
      }
      signatures_.push_back(signature);
      prefixes_.push_back(prefixes_.back() * kBase + signatures_.back());
      powers_.push_back(powers_.back() * kBase);
    }
    next_alike_.assign(operators.size(), -1);
    std::unordered_map<std::uint64_t, int> latest;
    for (int start = count() - kLeadOperators; start >= 0; --start) {
      next_alike_[start] = std::exchange(latest.try_emplace(hash(start, kLeadOperators), -1).first->second, start);
    }
    count_live_results();
  }

  void add_to(std::vector<Block>& blocks) const {
    for (int start = 0; start < count();) {
      const Run run = longest_run_from(start);
      if (run.length() < kFewestRepeatedOperators) {
        ++start;
        continue;
      }
      start = narrowest_start(start, run);
      add_run(start, run, blocks);
      start += run.length();
    }
  }

 private:
  struct Run {
    int period = 0;
    int repeats = 0;
    int length() const { return period * repeats; }
  };

  int count() const { return static_cast<int>(operators_.size()); }
  std::uint64_t hash(int start, int length) const {
    return prefixes_[start + length] - prefixes_[start] * powers_[length];
  }

  void count_live_results() {
    std::vector<int> position(graph_.operator_slots());
    for (int index = 0; index < count(); ++index) position[slot(operators_[index]->id)] = index;
    live_.assign(operators_.size() + 2, 0);
    for (int index = 0; index < count(); ++index) {
      int last_use = index;
      for (const TensorId output : operators_[index]->outputs) {
        if (output == TensorId::None) continue;
        for (const Use& use : graph_.uses(output)) last_use = std::max(last_use, position[slot(use.op)]);
      }
      ++live_[index + 1];
      --live_[last_use + 1];
    }
    for (int index = 0; index < count(); ++index) live_[index + 1] += live_[index];
  }

  Run longest_run_from(int start) const {
    Run best;
    for (int tried = 0, other = next_alike_[start]; other >= 0 && tried < kPeriodsTried; ++tried) {
      Run run{other - start, 1};
      while (start + run.length() + run.period <= count() &&
             hash(start + run.length(), run.period) == hash(start, run.period)) {
        ++run.repeats;
      }
      if (run.repeats > 1 && run.length() > best.length()) best = run;
      other = next_alike_[other];
    }
    return best;
  }

  /// A run that could equally begin a little later begins where the fewest results are live.
  int narrowest_start(int start, Run run) const {
    int best = start;
    for (int later = start + 1; later - start < run.period && later + run.length() <= count(); ++later) {
      if (signatures_[later - 1] != signatures_[later - 1 + run.length()]) break;
      if (live_[later + run.period] < live_[best + run.period]) best = later;
    }
    return best;
  }

  void add_run(int start, Run run, std::vector<Block>& blocks) const {
    const auto add = [&](std::string key, std::string title, int parent, int first, int length) {
      blocks.push_back({Block::Source::Repetition, std::move(key), std::move(title), parent});
      for (const Operator* op : std::span(operators_).subspan(first, length)) blocks.back().operators.push_back(op->id);
    };
    const int parent = static_cast<int>(blocks.size());
    const std::string key = fmt::format("repeat:{}", slot(operators_[start]->id));
    const std::string unit =
        run.period == 1 ? short_name(operators_[start]->title()) : fmt::format("block of {}", run.period);
    add(key, fmt::format("{} × {}", run.repeats, unit), -1, start, run.length());
    for (int repeat = 0; repeat < run.repeats && run.period > 1; ++repeat) {
      add(fmt::format("{}/{}", key, repeat), fmt::format("block {} of {}", repeat + 1, run.repeats), parent,
          start + repeat * run.period, run.period);
    }
  }

  const Graph& graph_;
  const Operators& operators_;
  std::vector<std::uint64_t> signatures_;
  std::vector<std::uint64_t> prefixes_{0};
  std::vector<std::uint64_t> powers_{1};
  std::vector<int> next_alike_;
  /// How many operators' results are still needed at each place in the order.
  std::vector<int> live_;
};

struct Scope {
  std::string_view path;
  int parent = -1;
  OperatorIds operators{};
};

/// Parents come before their children. The converter joins the names of fused operators with semicolons.
std::vector<Scope> scopes_of(const Graph& graph, const Operators& operators) {
  std::vector<Scope> scopes;
  std::unordered_map<std::string_view, int> by_path;
  for (const Operator* op : operators) {
    if (op->output() == TensorId::None) continue;
    std::string_view name = graph[op->output()].name;
    name = name.substr(0, name.find(';'));
    int parent = -1;
    std::size_t slash = name.find('/', 1);
    for (int depth = 0; slash != std::string_view::npos && depth < kDeepestScope; ++depth) {
      const auto [found, is_new] = by_path.try_emplace(name.substr(0, slash), static_cast<int>(scopes.size()));
      if (is_new) scopes.push_back({found->first, parent});
      parent = found->second;
      scopes[parent].operators.push_back(op->id);
      slash = name.find('/', slash + 1);
    }
  }
  return scopes;
}

/// Leaves out scopes of one operator, of nearly the whole graph, or of just what their parent has.
void add_scopes(const Graph& graph, const Operators& operators, std::vector<Block>& blocks) {
  std::vector<Scope> scopes = scopes_of(graph, operators);
  std::vector<int> nearest_block(scopes.size(), -1);
  for (std::size_t index = 0; index < scopes.size(); ++index) {
    Scope& scope = scopes[index];
    const int parent = scope.parent < 0 ? -1 : nearest_block[scope.parent];
    nearest_block[index] = parent;
    const std::size_t too_many =
        parent < 0 ? operators.size() - operators.size() / 10 : blocks[parent].operators.size();
    if (scope.operators.size() < 2 || scope.operators.size() >= too_many) continue;
    nearest_block[index] = static_cast<int>(blocks.size());
    blocks.push_back({Block::Source::Scope, "scope:" + std::string(scope.path),
                      short_name(scope.path.substr(scope.path.rfind('/') + 1)), parent, std::move(scope.operators)});
  }
}

}  // namespace

std::vector<Block> find_blocks(const Graph& graph) {
  Operators operators = graph.operators();
  std::erase_if(operators, [&](const Operator* op) { return is_drawn_as_row(graph, *op); });
  std::vector<Block> blocks;
  add_groups(operators, blocks);
  Repetitions(graph, operators).add_to(blocks);
  add_scopes(graph, operators, blocks);
  return blocks;
}

std::vector<const Block*> blocks_around(const std::vector<Block>& blocks, OperatorId op) {
  std::vector<const Block*> around;
  for (const Block& block : blocks) {
    if (std::ranges::find(block.operators, op) != block.operators.end()) around.push_back(&block);
  }
  std::ranges::stable_sort(around, {}, [](const Block* block) { return block->operators.size(); });
  return around;
}

}  // namespace passlens::diagram
