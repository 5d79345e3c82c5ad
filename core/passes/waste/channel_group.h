#pragma once

#include <set>
#include <string>
#include <vector>

#include "passes/waste/channel_bounds.h"
#include "rewrite/rewriter.h"

namespace passlens::passes {

/// Tensors whose channels correspond one to one, so that a channel can only go from all of them at once.
struct ChannelGroup {
  int channels = 0;
  std::set<TensorId> tensors;
  /// Layers that make the channels, operators that keep them apart, and layers that mix them again.
  std::set<OperatorId> sources;
  std::set<OperatorId> carriers;
  std::set<OperatorId> sinks;
  /// Why no channel can go; empty if some may. It reads on from "because".
  std::string obstacle;
};

ChannelGroup group_around(const Rewriter& rewriter, TensorId tensor);

/// Whether the layer can add a constant of its own to each result.
bool has_full_bias(const Graph& graph, const Convolution& layer);

/// Keeps only the listed channels. A sink's bias takes over what those with a constant value gave it.
void keep_channels(Edit& edit, const ChannelGroup& group, const Ints& kept, const ChannelBounds& bounds);

}  // namespace passlens::passes
