#pragma once

#include "ir/model.h"

namespace passlens {

/// What a Kind::Fused operator computes, held in its `details`. The main graph's inputs are the operator's first
/// operands and its outputs are the operator's results, both in order. The other operands are constants that the
/// graph also holds.
struct FusedBody : FileDetails {
  Model model;
};

/// Null for any other operator.
inline const Model* body_of(const Operator& op) {
  const auto* body = op.kind == Kind::Fused ? dynamic_cast<const FusedBody*>(op.details.get()) : nullptr;
  return body ? &body->model : nullptr;
}

/// The kind of the operator that the others were fused into; for any other operator, its declared kind.
inline Kind leading_kind(const Operator& op) {
  const Model* body = body_of(op);
  return body ? leading_kind(*body->main().operators().front()) : op.declared_kind();
}

}  // namespace passlens
