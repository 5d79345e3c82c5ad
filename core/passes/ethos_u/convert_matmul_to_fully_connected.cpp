// BATCH_MATMUL(x, constant KxN)   becomes   FULLY_CONNECTED(x, constant NxK)

#include "ir/values.h"
#include "passes/each_operator.h"
#include "passes/ethos_u/pricing.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  if (op.kind != Kind::BatchMatMul || !graph[op.input(1)].is_constant() || !graph[op.input()].is_quantized()) return;
  const Tensor& matrix = graph[op.input(1)];
  const Shape plane{matrix.shape[-2], matrix.shape[-1]};
  const bool is_transposed = op.attributes.flag("adj_y");
  const bool per_channel = matrix.quantization.is_per_channel();
  const bool is_one_matrix =
      plane.elements() == matrix.shape.elements() && matrix.shape.rank() <= graph[op.input()].shape.rank();
  if (!rewriter.require(is_one_matrix && !op.attributes.flag("adj_x"), op,
                        "it has a matrix for each batch, or transposes its input") ||
      !rewriter.require(matrix.type == DataType::Int8 && matrix.quantization.zero_point() == 0, op,
                        "its constant is not symmetric int8") ||
      !rewriter.require(!per_channel || channel_axis(matrix) == matrix.shape.resolve(is_transposed ? -2 : -1), op,
                        "its scales run along the axis that is summed")) {
    return;
  }
  // LiteRT's two kernels round differently. With a scale for each channel its BATCH_MATMUL has no result to keep to.
  const Claim claim{.exactness = per_channel ? Exactness::Exact : Exactness::Lossy,
                    .gain = "it would be faster, with results up to one step apart"};
  rewrite_if_it_pays(rewriter, op, claim, [&](Edit& edit) {
    const Tensor rows = reshaped(matrix, plane);
    const Convolution layer{.form = Convolution::Form::Dense,
                            .input = op.input(),
                            .weights = edit.add(is_transposed ? rows : transposed(rows, Ints{1, 0})),
                            .output = op.output(),
                            .keeps_dimensions = true};
    edit.replace(op, operator_for(edit, layer));
    if (!per_channel) edit.tolerate(1);
  });
}

const Registration kPass({"convert-matmul-to-fully-connected",
                          "Multiply by a constant matrix as a fully connected layer", each_operator<visit>,
                          Exactness::Lossy});

}  // namespace
}  // namespace passlens::passes
