//   (W x + b) * m   =>   (m W) x + m b

#include "passes/fuse/affine.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

const Registration kPass({"merge-convolution-with-mul",
                          "Fold a constant factor into the weights of the layer before it",
                          each_operator_within_size<merge_layer_with_factor>, Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
