#pragma once

#include <optional>

#include "rewrite/rewriter.h"

// What the passes that fold a PAD into a sliding window have in common.
namespace passlens::passes {

/// A window with the PAD before it taken in.
struct PaddedWindow {
  Padding padding;
  Window window;
  /// Lowering if the file's format cannot hold the window.
  Stage stage = Stage::Portable;
};

/// Nothing if no PAD feeds `input`, or if `op` was declined. What the PAD fills with is the caller's to judge.
std::optional<PaddedWindow> take_in_padding(Rewriter& rewriter, const Operator& op, TensorId input, Window window);

void merge_padding_into_layer(Rewriter& rewriter, const Operator& op, Convolution::Form form);
void merge_padding_into_average(Rewriter& rewriter, const Operator& op, Pool pool);

}  // namespace passlens::passes
