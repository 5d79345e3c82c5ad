#pragma once

#include <string>
#include <string_view>

#include "npu/placement.h"
#include "rewrite/rewriter.h"

// What the passes that show an NPU compiler's steps have in common.
namespace passlens::passes {

inline const Claim kLowering{Exactness::Exact, Stage::Lowering};

/// The chosen Ethos-U, or else Vela's default.
const npu::Target& npu_target(const Rewriter& rewriter);
/// Where an operator runs. What a lowering made for the NPU stays on it.
npu::Placement placement_of(const Rewriter& rewriter, const Operator& op);
bool runs_on_npu(const Rewriter& rewriter, const Operator& op);

/// Sets notes, for the inspector and the dumps. Does nothing if they are there already.
void annotate(Rewriter& rewriter, const Operator& op, const Notes& notes);
/// Returns whether `notes` changed.
bool set_note(Notes& notes, const std::string& label, const std::string& text);

/// Makes `op` part of the NPU operator that writes its first operand, or declines it. Returns whether it did.
/// The result is one Kind::Fused operator with the producer's id, the operands of both and the result of `op`.
bool fuse_into_producer(Rewriter& rewriter, const Operator& op);

}  // namespace passlens::passes
