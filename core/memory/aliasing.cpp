#include "memory/aliasing.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "ir/values.h"
#include "ir/views/movement.h"
#include "memory/coverage.h"
#include "memory/kernel_memory.h"
#include "memory/kernel_table.h"
#include "memory/lifetimes.h"

namespace passlens::memory {
namespace {

/// Keeps the test of each merge, which compares every pair, short.
constexpr std::size_t kLargestCluster = 192;

/// A way for an operator's result to share bytes with an input. They are tried in this order, since a piece outside
/// its concatenation costs most.
struct Link {
  enum class Form : std::uint8_t { Piece, View, Overwrite };

  Form form;
  TensorId input;
  TensorId output;
  /// Where the input would start, counted from the start of the output.
  std::int64_t shift = 0;
};

std::optional<std::int64_t> offset_in_input(const Graph& graph, const Slice& slice) {
  const Tensor& input = graph[slice.input];
  int axis = input.shape.rank() - 1;
  while (axis > 0 && slice.size[axis] == input.shape[axis]) --axis;
  const auto is_one = [](int number) { return number == 1; };
  if (axis < 0 || !std::all_of(slice.size.begin(), slice.size.begin() + axis, is_one) ||
      !std::all_of(slice.stride.begin(), slice.stride.end(), is_one)) {
    return {};
  }
  std::int64_t element = 0;
  for (axis = 0; axis < input.shape.rank(); ++axis) element = element * input.shape[axis] + slice.begin[axis];
  return element * bits_of(input.type) / 8;
}

void add_row_links(const Graph& graph, const Operator& op, std::vector<Link>& links) {
  std::int64_t offset = 0;
  if (has_trait(op.kind, kMemoryOnly) && op.kind != Kind::Reshape) {
    links.push_back({Link::Form::View, op.input(), op.output()});
  } else if (const auto slice = as_slice(graph, &op)) {
    if (const auto start = offset_in_input(graph, *slice)) {
      links.push_back({Link::Form::View, slice->input, slice->output, -*start});
    }
  } else if (const auto join = as_concatenation(graph, &op)) {
    if (join->activation != Activation::None || !is_outermost(graph[join->output].shape, join->axis)) return;
    for (const TensorId piece : join->inputs) {
      links.push_back({Link::Form::Piece, piece, join->output, offset});
      offset += graph[piece].bytes();
    }
  } else if (op.kind == Kind::Split || op.kind == Kind::SplitV) {
    const TensorId whole = op.input(op.kind == Kind::Split ? 1 : 0);
    const auto axis = constant_ints(graph, op.input(op.kind == Kind::Split ? 0 : 2));
    if (!axis || axis->size() != 1 || !is_outermost(graph[whole].shape, axis->front())) return;
    for (const TensorId part : op.outputs) {
      links.push_back({Link::Form::View, whole, part, -offset});
      offset += graph[part].bytes();
    }
  }
}

std::vector<Link> links_of(const Graph& graph, Aliasing aliasing) {
  std::vector<Link> links;
  if (aliasing == Aliasing::None) return links;
  for (const Operator* op : graph.operators()) {
    if (op->kind == Kind::Reshape) links.push_back({Link::Form::View, op->input(), op->output()});
    if (aliasing == Aliasing::Rows) add_row_links(graph, *op, links);
    for (const TensorId input : op->inputs) {
      if (may_overwrite(graph, *op, input)) links.push_back({Link::Form::Overwrite, input, op->output()});
    }
  }
  std::erase_if(links, [&](const Link& link) {
    return link.shift % kAlignment != 0 ||
           (link.form != Link::Form::Overwrite && !same_encoding(graph[link.input], graph[link.output]));
  });
  std::stable_sort(links.begin(), links.end(), [](const Link& a, const Link& b) { return a.form < b.form; });
  return links;
}

class Clustering {
 public:
  Clustering(const Graph& graph, Aliasing aliasing, bool ties_slices) : index_of_(graph.tensor_slots(), -1) {
    for (const Lifetime& life : lifetimes_of(graph)) {
      const int index = static_cast<int>(members_.size());
      index_of_[slot(life.tensor)] = index;
      members_.push_back({life.tensor, {life.bytes, life.first, life.last, 0}, index, {}});
      groups_.push_back({index});
    }
    std::vector<Link> links = links_of(graph, aliasing);
    std::erase_if(links, [&](const Link& l) { return index_of_[slot(l.input)] < 0 || index_of_[slot(l.output)] < 0; });
    for (const Link& link : links) member(link.output).links.push_back(link);
    std::vector<bool> is_piece(graph.tensor_slots());
    for (const Link& link : links) {
      if (link.form == Link::Form::Piece) is_piece[slot(link.input)] = true;
      const bool is_tie = is_piece[slot(link.output)] && link.form == Link::Form::View &&
                          graph[link.input].bytes() > graph[link.output].bytes();
      if (ties_slices || !is_tie) try_merge(link);
    }
  }

  std::vector<Cluster> clusters() const {
    std::vector<Cluster> result;
    for (const Ints& group : groups_) {
      if (group.empty()) continue;
      Cluster& cluster = result.emplace_back();
      const std::int64_t low = extent(group).first;
      for (const int index : group) {
        const Block& block = members_[index].block;
        cluster.blocks.push_back({aligned(block.bytes), block.first, block.last, block.offset - low});
        cluster.tensors.push_back(members_[index].tensor);
      }
    }
    return result;
  }

 private:
  struct Member {
    TensorId tensor;
    Block block;
    int group;
    /// Those of which it is the output.
    std::vector<Link> links;
  };

  Member& member(TensorId id) { return members_[index_of_[slot(id)]]; }

  std::pair<std::int64_t, std::int64_t> extent(const Ints& group) const {
    std::pair range{members_[group.front()].block.offset, members_[group.front()].block.end()};
    for (const int index : group) {
      range = {std::min(range.first, members_[index].block.offset),
               std::max(range.second, members_[index].block.end())};
    }
    return range;
  }

  /// Whether making `young` changes a byte that `old` still needs.
  bool spoils(const Member& young, const Member& old) {
    const std::int64_t begin = std::max(young.block.offset, old.block.offset);
    const std::int64_t end = std::min(young.block.end(), old.block.end());
    if (begin >= end || old.block.last < young.block.first) return false;
    if (old.block.first == young.block.first) return true;
    std::int64_t unchanged = 0;
    for (const Link& link : young.links) {
      const Member& input = member(link.input);
      if (input.group != young.group || input.block.offset != young.block.offset + link.shift) continue;
      if (link.form != Link::Form::Overwrite) {
        unchanged += std::max<std::int64_t>(0, std::min(end, input.block.end()) - std::max(begin, input.block.offset));
      } else if (&input == &old && old.block.last == young.block.first) {
        return false;
      }
    }
    return unchanged < end - begin;
  }

  bool clash(const Ints& some, const Ints& others) {
    for (const int a : some) {
      for (const int b : others) {
        // Members are numbered in order of birth.
        if (spoils(members_[std::max(a, b)], members_[std::min(a, b)])) return true;
      }
    }
    return false;
  }

  void try_merge(const Link& link) {
    const int from = member(link.output).group;
    const int into = member(link.input).group;
    Ints& moved = groups_[from];
    if (from == into || moved.size() + groups_[into].size() > kLargestCluster) return;
    const std::int64_t distance = member(link.input).block.offset - link.shift - member(link.output).block.offset;
    for (const int index : moved) members_[index].block.offset += distance;

    // Unless one cluster lies within the other, together they would be harder to place than apart.
    const auto [low, high] = extent(moved);
    const auto [other_low, other_high] = extent(groups_[into]);
    if ((low < other_low && high < other_high) || (low > other_low && high > other_high)) return;

    for (const int index : moved) members_[index].group = into;
    if (clash(moved, groups_[into])) {
      for (const int index : moved) members_[index].group = from;
      return;
    }
    groups_[into].insert(groups_[into].end(), moved.begin(), moved.end());
    moved.clear();
  }

  Ints index_of_;
  std::vector<Member> members_;
  std::vector<Ints> groups_;
};

}  // namespace

bool is_outermost(const Shape& shape, int axis) {
  const auto begin = shape.sizes().begin();
  return std::all_of(begin, begin + shape.resolve(axis), [](int size) { return size == 1; });
}

std::vector<Cluster> form_clusters(const Graph& graph, Aliasing aliasing, bool ties_slices) {
  std::vector<Cluster> clusters = Clustering(graph, aliasing, ties_slices).clusters();
  int position = 0;
  for (const Operator* op : graph.operators()) {
    for (const std::int64_t bytes : scratch_requests(graph, *op)) {
      if (bytes > 0) clusters.push_back({{{aligned(bytes), position, position, 0}}, {TensorId::None}});
    }
    ++position;
  }
  return clusters;
}

std::vector<std::int64_t> live_bytes(const std::vector<Cluster>& clusters, int positions) {
  std::vector<Block> blocks;
  std::int64_t top = 0;
  for (const Cluster& cluster : clusters) {
    const std::int64_t base = top;
    for (Block block : cluster.blocks) {
      block.offset += base;
      top = std::max(top, block.end());
      blocks.push_back(block);
    }
  }
  return covered_bytes(blocks, positions);
}

}  // namespace passlens::memory
