//   CONCATENATION(x)   =>   x

#include "passes/cleanup/bypass.h"
#include "passes/each_operator.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  const auto concatenation = as_concatenation(rewriter.graph(), &op);
  if (concatenation && concatenation->inputs.size() == 1) bypass(rewriter, op, concatenation->inputs.front());
}

const Registration kPass({"remove-single-input-concat", "Remove a concatenation of one operand", each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
