// What is stale or wrong in a file, and makes tools misread it   =>   what it should say
#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "ir/values.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

/// LiteRT ignores such a signature, but Vela compiles for it.
bool has_stale_signature(const Tensor& tensor) {
  const Ints& stated = tensor.stored_signature;
  const Ints& sizes = tensor.shape.sizes();
  return !stated.empty() && !std::equal(stated.begin(), stated.end(), sizes.begin(), sizes.end(),
                                        [](int said, int size) { return said == -1 || said == size; });
}

/// LiteRT refuses the whole file for one of these.
bool has_bad_quantized_axis(const Tensor& tensor) {
  const Quantization& quantization = tensor.quantization;
  const bool is_out_of_range = quantization.axis < 0 || quantization.axis >= std::max(tensor.shape.rank(), 1);
  if (quantization.scales.empty() || !is_out_of_range) return false;
  return !quantization.is_per_channel() ||
         (tensor.shape.rank() == 1 && tensor.shape[0] == std::ssize(quantization.scales));
}

void repair_tensors(Rewriter& rewriter, bool (*is_broken)(const Tensor&), void (*mend)(Tensor&),
                    std::string_view what) {
  std::vector<const Tensor*> broken = rewriter.graph().tensors();
  std::erase_if(broken, [&](const Tensor* tensor) { return !is_broken(*tensor); });
  if (broken.empty()) return;
  rewriter.rewrite(nullptr, {}, [&](Edit& edit) {
    for (const Tensor* tensor : broken) {
      Tensor mended = *tensor;
      mend(mended);
      edit.update(std::move(mended));
    }
    edit.proved_by_structure();
    edit.tell_user(fmt::format("Repaired the {} of {}.", what, counted(std::ssize(broken), "tensor")));
  });
}

/// Points a port at the graph's own input or output, if just one of each is left without the other.
bool redirect(std::vector<Signature::Port>& ports, const TensorIds& real) {
  const std::set<TensorId> valid(real.begin(), real.end());
  std::set<TensorId> unnamed = valid;
  std::vector<Signature::Port*> astray;
  for (Signature::Port& port : ports) {
    unnamed.erase(port.tensor);
    if (!valid.contains(port.tensor)) astray.push_back(&port);
  }
  if (astray.size() == 1 && unnamed.size() == 1) astray[0]->tensor = *unnamed.begin();
  return astray.empty() || (astray.size() == 1 && unnamed.size() == 1);
}

void repair_signature(Rewriter& rewriter, std::size_t index) {
  const Signature stated = rewriter.model().signatures[index];
  Signature mended = stated;
  const bool is_clear =
      redirect(mended.inputs, rewriter.graph().inputs) && redirect(mended.outputs, rewriter.graph().outputs());
  if (is_clear && mended == stated) return;
  rewriter.rewrite(nullptr, {}, [&](Edit& edit) {
    const std::string key = printable(stated.key);
    if (!is_clear) edit.decline(fmt::format("it is unclear which tensors the signature '{}' should name", key));
    edit.model().signatures[index] = mended;
    edit.proved_by_structure();
    edit.tell_user(fmt::format("The signature '{}' named an inner tensor, and now names the model's own.", key));
  });
}

void run(Rewriter& rewriter) {
  repair_tensors(
      rewriter, has_stale_signature, [](Tensor& tensor) { tensor.stored_signature.clear(); }, "shape signature");
  repair_tensors(
      rewriter, has_bad_quantized_axis, [](Tensor& tensor) { tensor.quantization.axis = 0; }, "quantized_dimension");
  for (std::size_t index = 0; index < rewriter.model().signatures.size(); ++index) {
    if (rewriter.model().signatures[index].subgraph == rewriter.subgraph()) repair_signature(rewriter, index);
  }
}

const Registration kPass({"repair-model", "Mend stale shape signatures, quantised axes and signatures", run});

}  // namespace
}  // namespace passlens::passes
