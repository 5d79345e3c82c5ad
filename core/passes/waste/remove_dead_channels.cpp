// layer -> operators that keep channels apart -> layer   =>   the same with fewer channels
//
// A channel goes if each layer that reads it gives it only zero weights, or if interval bounds prove it constant, so
// that the layer's bias can stand for it.
#include <algorithm>
#include <set>

#include "base/rounding.h"
#include "passes/ethos_u/pricing.h"
#include "passes/never_worse.h"
#include "passes/waste/channel_group.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

constexpr int kMostRounds = 4;
/// Wider groups, such as the trunk of a very deep residual network, are too costly to check.
constexpr std::size_t kMostTensors = 512;

/// Marks the channels that a sink cannot do without.
void mark_needed(const Graph& graph, const Convolution& sink, const ChannelBounds& bounds, std::vector<bool>& needed) {
  const Intervals inputs = bounds.of(sink.input);
  const std::vector<float> weights = weight_numbers(graph, sink);
  const bool can_absorb = has_full_bias(graph, sink) && !may_pad(graph, sink);
  for (std::size_t channel = 0; channel < needed.size(); ++channel) {
    const Interval input = inputs[channel];
    if (input.is_point() && (can_absorb || input.low == sink.input_zero_point)) continue;
    for (std::size_t index = channel; index < weights.size() && !needed[channel]; index += needed.size()) {
      needed[channel] = weights[index] != 0;
    }
  }
}

std::vector<bool> needed_channels(const Graph& graph, const ChannelGroup& group, const ChannelBounds& bounds) {
  std::vector<bool> needed(group.channels);
  for (const OperatorId id : group.sinks) {
    if (const auto sink = as_convolution(graph, &graph[id])) mark_needed(graph, *sink, bounds, needed);
  }
  return needed;
}

/// The needed channels, and enough others to make a multiple of `step`.
Ints kept_channels(const std::vector<bool>& needed, int step) {
  const auto count = static_cast<int>(std::count(needed.begin(), needed.end(), true));
  int spare = round_up(std::max(count, 1), step) - count;
  Ints kept;
  for (int channel = 0; channel < std::ssize(needed); ++channel) {
    if (needed[channel] || spare-- > 0) kept.push_back(channel);
  }
  return kept;
}

/// The operators that make the group's channels, and up to `earlier` of those that lead to them, in order.
std::vector<const Operator*> proof_for(const Graph& graph, const ChannelGroup& group, std::size_t earlier) {
  std::set<OperatorId> seen = group.carriers;
  seen.insert(group.sources.begin(), group.sources.end());
  std::vector<const Operator*> operators;
  for (const OperatorId id : seen) operators.push_back(&graph[id]);
  const std::size_t most = operators.size() + earlier;
  for (std::size_t next = 0; next < operators.size() && operators.size() < most; ++next) {
    const Operator* producer = graph.producer(operators[next]->input());
    if (producer != nullptr && is_pure(graph, *producer) && seen.insert(producer->id).second) {
      operators.push_back(producer);
    }
  }
  std::sort(operators.begin(), operators.end(),
            [&](const Operator* a, const Operator* b) { return graph.precedes(a->id, b->id); });
  return operators;
}

/// Multiples to try for the number of channels left. Kernels with vectors, and NPUs, work in such blocks.
Ints steps_for(Runtime runtime) {
  constexpr int kVector = 8;
  constexpr int kBrick = 16;
  if (runtime == Runtime::EthosU) return {kVector, kBrick, 1};
  // Rows of such blocks also stay aligned, which strips need in order to share memory.
  return {runtime == Runtime::Micro ? kVector / 2 : kVector};
}

bool narrow(Rewriter& rewriter, const Operator& root, const ChannelGroup& group, const std::vector<bool>& hoped) {
  const Graph& graph = rewriter.graph();
  // The check feeds a region anything, so it must hold all that the bounds rest on; the less that is, the better.
  std::vector<const Operator*> proof;
  for (const std::size_t earlier : {0U, 4U, 16U, 64U}) {
    proof = proof_for(graph, group, earlier);
    if (needed_channels(graph, group, ChannelBounds(graph, proof)) == hoped) break;
  }
  const ChannelBounds bounds(graph, proof);
  const std::vector<bool> needed = needed_channels(graph, group, bounds);

  const Runtime runtime = rewriter.context().runtime;
  const Claim claim{is_float(graph[root.output()].type) ? Exactness::Rounding : Exactness::Exact};
  const auto attempt = runtime == Runtime::EthosU ? rewrite_if_it_pays : rewrite_unless_worse;
  for (const int step : steps_for(runtime)) {
    const Ints kept = kept_channels(needed, step);
    if (!rewriter.require(std::ssize(kept) < group.channels, root,
                          "too few of its channels are dead to save a block")) {
      continue;
    }
    const auto body = [&](Edit& edit) {
      for (const Operator* op : proof) edit.rely_on(*op);
      keep_channels(edit, group, kept, bounds);
    };
    if (attempt(rewriter, root, claim, body)) return true;
  }
  return false;
}

bool run_round(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  const std::vector<const Operator*> operators = graph.operators();
  // Narrowing one group changes no value in another, so these bounds last for the round.
  const ChannelBounds bounds(graph, operators);
  std::set<TensorId> seen;
  bool changed = false;
  for (const Operator* listed : operators) {
    rewriter.context().progress.poll();
    if (!graph.has(listed->id) || seen.contains(listed->output())) continue;
    const Operator& op = graph[listed->id];
    const auto layer = as_convolution(graph, &op);
    if (!layer || layer->output_channels < 2 || !has_plain_weights(graph, *layer)) continue;
    const ChannelGroup group = group_around(rewriter, layer->output);
    seen.insert(group.tensors.begin(), group.tensors.end());
    if (!group.obstacle.empty()) {
      const Intervals results = bounds.of(layer->output);
      if (std::any_of(results.begin(), results.end(), [](Interval result) { return result.is_point(); })) {
        rewriter.decline(op, group.obstacle);
      }
    } else if (!group.sinks.empty() && group.tensors.size() <= kMostTensors) {
      const std::vector<bool> needed = needed_channels(graph, group, bounds);
      const bool has_dead = std::find(needed.begin(), needed.end(), false) != needed.end();
      changed = (has_dead && narrow(rewriter, op, group, needed)) || changed;
    }
  }
  return changed;
}

void run(Rewriter& rewriter) {
  for (int round = 0; round < kMostRounds; ++round) {
    if (!run_round(rewriter)) return;
  }
}

const Registration kPass({"remove-dead-channels", "Remove channels that are provably constant or never read", run,
                          Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
