#include "passes/pipelines.h"

namespace passlens::passes {
namespace {

Pipeline portable() {
  return {
      .name = "portable",
      .summary = "Smaller and faster on any runtime, with the same results and interface",
      .portable =
          {
              "repair-model",
              "freeze-shapes",
              "remove-dead-operators",
              "fold-shape-arithmetic",
              "fold-constants",
              "remove-degenerate-upsampling",
              "remove-single-input-concat",
              "remove-identity-reshape",
              "remove-identity-strided-slice",
              "remove-identity-arithmetic",
              "merge-common-subexpressions",
              "merge-requantization",
              "recover-dilated-convolution",
              "recover-gelu",
              "recover-hard-swish",
              "recover-prelu",
              "recover-softmax",
              "recover-normalization-steps",
              "factor-normalization",
              "fold-negation",
              "recover-transpose",
              "merge-slices",
              "merge-pads",
              "combine-transposes",
              "merge-reshapes",
              "shorten-data-movement",
              "sink-transpose",
              "fold-transpose-into-weights",
              "fold-transpose-into-matmul",
              "convert-transpose-to-reshape",
              "recover-split",
              "hoist-above-reshape",
              "fold-reshape-into-fully-connected",
              "fold-reshape-into-broadcast",
              "merge-padding-with-convolution",
              "merge-padding-with-depthwise-convolution",
              "merge-padding-with-pooling",
              "cascade-max-pools",
              "fuse-arithmetic-ops",
              "merge-convolution-with-mul",
              "merge-convolution-with-add",
              "merge-add-with-convolution",
              "merge-mul-with-convolution",
              "fuse-activations",
              "remove-dead-channels",
              "strip-float-edges",
              "use-nhwc-inputs",
              "make-state-explicit",
              "settle",
              "merge-duplicate-constants",
              "restore-memory-plan",
          },
  };
}

Pipeline micro() {
  return {
      .name = "micro",
      .summary = "The least arena on TFLite Micro, bit for bit",
      .runtime = Runtime::Micro,
      .portable =
          {
              "repair-model",
              "freeze-shapes",
              "strip-float-edges",
              "use-nhwc-inputs",
              "remove-dead-operators",
              "fold-shape-arithmetic",
              "fold-constants",
              "remove-degenerate-upsampling",
              "remove-single-input-concat",
              "remove-identity-reshape",
              "remove-identity-strided-slice",
              "remove-identity-arithmetic",
              "merge-common-subexpressions",
              "merge-requantization",
              "merge-slices",
              "merge-pads",
              "combine-transposes",
              "merge-reshapes",
              "shorten-data-movement",
              "sink-transpose",
              "fold-transpose-into-weights",
              "fold-transpose-into-matmul",
              "convert-transpose-to-reshape",
              "fold-reshape-into-fully-connected",
              "merge-padding-with-convolution",
              "merge-padding-with-depthwise-convolution",
              "merge-padding-with-pooling",
              "fuse-activations",
              "remove-dead-channels",
              "settle",
              "merge-duplicate-constants",
              "reorder-operators",
              "widen-kernels",
              "split-channels",
              "split-rows",
              "plan-memory",
              "alias-rows",
          },
  };
}

Pipeline ethos_u() {
  return {
      .name = "ethos-u",
      .summary = "More operators on the NPU and fewer cycles; then what Vela would do",
      .runtime = Runtime::EthosU,
      .portable =
          {
              "repair-model",
              "freeze-shapes",
              "remove-dead-operators",
              "fold-shape-arithmetic",
              "fold-constants",
              "remove-degenerate-upsampling",
              "remove-single-input-concat",
              "remove-identity-reshape",
              "remove-identity-strided-slice",
              "remove-identity-arithmetic",
              "merge-common-subexpressions",
              "merge-requantization",
              "recover-dilated-convolution",
              "fold-channel-shuffle",
              "merge-slices",
              "merge-pads",
              "combine-transposes",
              "merge-reshapes",
              "shorten-data-movement",
              "sink-transpose",
              "fold-transpose-into-weights",
              "convert-transpose-to-reshape",
              "merge-padding-with-convolution",
              "merge-padding-with-depthwise-convolution",
              "merge-padding-with-pooling",
              "fuse-activations",
              "remove-cast-before-quantize",
              "move-data-as-integers",
              "store-state-as-integers",
              "strip-float-edges",
              "use-nhwc-inputs",
              "make-state-explicit",
              "convert-matmul-to-fully-connected",
              "move-mean-off-depth",
              "convert-strided-transpose-conv",
              "make-padding-explicit",
              "split-large-resize",
              "remove-dead-channels",
              "settle",
              "batch-shared-layers",
              "convert-depthwise-to-conv",
              "split-large-pool",
              "convert-scaling-to-depthwise",
              "convert-channel-pad-to-convolution",
              "expand-broadcast-constant",
              "fold-width-into-channels",
              "split-early-layers",
              "drop-memory-plan",
          },

      .lowering =
          {
              "convert-depthwise-to-conv",
              "make-fully-connected-from-convolution",
              "convert-mul-max-to-abs-or-lrelu",
              "fixup-fully-connected-input",
              "fixup-pack-input",
              "fixup-conv2d-backprop",
              "convert-softmax",
              "remove-constant-transposes",
              "decompose-elementwise",
              "decompose-padding",
              "decompose-concatenation",
              "convert-table-to-lookup",
              "add-padding-fields",
              "mark-npu-block-type",
              "fold-rescale-into-producer",
              "fold-clamp-into-producer",
              "bypass-memory-only-operators",
              "check-format-restrictions",
              "check-npu-support",
              "check-memory-only-removed",
          },
  };
}

Pipeline gpu() {
  return {
      .name = "gpu",
      .summary = "What the TFLite GPU delegate does",
      .lowering =
          {
              "add-quant-adjustments",
              "remove-degenerate-upsampling",
              "remove-single-input-add",
              "remove-single-input-concat",
              "remove-identity-reshape",
              "remove-identity-strided-slice",
              "make-padding-from-concat",
              "make-fully-connected-from-convolution",
              "merge-densify",
              "merge-padding-with-convolution",
              "merge-padding-with-pooling",
              "merge-padding-with-depthwise-convolution",
              "merge-convolution-with-mul",
              "merge-convolution-with-add",
              "merge-add-with-convolution",
              "merge-mul-with-convolution",
          },
  };
}

Pipeline cpu_acc() {
  return {
      .name = "cpu-acc",
      .summary = "What Arm NN's CPU back end does",
      .lowering =
          {
              "fuse-add-mul-add",
              "fold-pad-into-average-pool",
          },
  };
}

Pipeline nnc() {
  return {
      .name = "nnc",
      .summary = "What Samsung's nnc does",
      .lowering =
          {
              "combine-transposes",
              "sink-transpose",
              "sink-relu",
              "fuse-arithmetic-ops",
              "remove-dead-operators",
          },
  };
}

}  // namespace

const std::vector<Pipeline>& pipelines() {
  static const std::vector<Pipeline> all{portable(), micro(), ethos_u(), gpu(), cpu_acc(), nnc()};
  return all;
}

}  // namespace passlens::passes
