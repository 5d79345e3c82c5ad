#include "memory/micro_estimate.h"

#include <iterator>
#include <set>
#include <utility>

#include "base/error.h"
#include "memory/arena_layout.h"
#include "memory/kernel_memory.h"
#include "memory/kernel_table.h"
#include "memory/lifetimes.h"
#include "memory/plan_check.h"

namespace passlens::memory {
namespace {

constexpr int kHostPointer = 8;
constexpr int kTargetPointer = 4;

// The runtime's own records.
constexpr Record kAllocators{448, 52};
constexpr Record kOptionsAllocator{16, 2};
constexpr Record kSubgraphTables{24, 3};
constexpr Record kEvalTensor{kTensorTailBytes, 3};
constexpr Record kNode{64, 8};
constexpr Record kFullTensor{64, 8};
constexpr Record kAffineQuantization{24, 3};
constexpr Record kResourceTable{16, 2};
constexpr Record kResource{40, 5};
constexpr Record kAllocationInfo{32, 2};
constexpr Record kScratchRequest{16, 1};
constexpr std::int64_t kPlannerBytesPerBuffer = 40;
constexpr std::int64_t kSpareScratchRequests = 12;

/// Replays the runtime's lasting allocations in its order, since the padding between them depends on it.
class Tail {
 public:
  Tail(const Model& model, int pointer) : model_(model), pointer_(pointer) {}

  ArenaSize measure(const ArenaLayout& layout) {
    add(kAllocators);
    add_resource_table();
    add(kOptionsAllocator);
    add(kSubgraphTables, model_.graph_count());
    std::int64_t tensors = 0;
    for (const auto& graph : model_.graphs) {
      tensors += std::ssize(graph->tensors());
      add(kNode, graph->operator_count());
    }
    add(kEvalTensor, tensors);
    add_kernels();
    add_bytes(pointer_ * layout.scratch_buffers, pointer_);
    add_variables();

    const std::int64_t requests = size_of(kScratchRequest) * (layout.scratch_buffers + kSpareScratchRequests);
    const std::int64_t lifetimes = size_of(kAllocationInfo) * (tensors + layout.scratch_buffers);
    const std::int64_t planner = aligned(requests + std::int64_t{pointer_} * model_.graph_count() + lifetimes) +
                                 aligned(kPlannerBytesPerBuffer * layout.buffers);
    const std::int64_t planning = aligned(std::max(bytes_ + planner, preparing_ + requests));

    add_ports(model_.main().inputs);
    add_ports(model_.main().outputs());
    return {layout.head_bytes, aligned(bytes_), planning};
  }

 private:
  std::int64_t size_of(Record record) const { return record.bytes(pointer_); }
  void add_bytes(std::int64_t bytes, std::int64_t alignment = kAlignment) {
    if (bytes > 0) bytes_ = aligned(bytes_ + bytes, alignment);
  }
  void add(Record record, std::int64_t count = 1) { add_bytes(size_of(record) * count, pointer_); }

  template <typename Visit>
  void for_each_kernel(Visit visit) const {
    for (const auto& graph : model_.graphs) {
      for (const Operator* op : graph->operators()) {
        if (const Kernel* kernel = find_kernel(*op)) visit(*graph, *op, *kernel);
      }
    }
  }

  void add_resource_table() {
    std::set<std::string_view> names;
    for_each_kernel([&](const Graph&, const Operator& op, const Kernel& kernel) {
      if (kernel.kind == Kind::VarHandle) names.insert(op.attributes.string("shared_name"));
    });
    if (names.empty()) return;
    add_bytes(size_of(kResourceTable));
    add_bytes(size_of(kResource) * std::ssize(names));
  }

  void add_kernels() {
    for_each_kernel([&](const Graph&, const Operator&, const Kernel& kernel) {
      const Record& options = kernel.options;
      add_bytes(size_of(options), options.pointers > 0 ? pointer_ : options.host_bytes < 4 ? 1 : 4);
    });
    for_each_kernel([&](const Graph&, const Operator&, const Kernel& kernel) { add_bytes(size_of(kernel.state)); });
    std::set<std::string_view> assigned;
    for_each_kernel([&](const Graph& graph, const Operator& op, const Kernel& kernel) {
      for (const std::int64_t bytes : persistent_requests(graph, op, pointer_)) add_bytes(bytes);
      if (kernel.kind == Kind::AssignVariable && op.input(1) != TensorId::None) {
        const Operator* handle = graph.producer(op.input());
        if (handle != nullptr && assigned.insert(handle->attributes.string("shared_name")).second) {
          add_bytes(graph[op.input(1)].bytes());
        }
      }
      preparing_ = std::max(preparing_, bytes_ + preparation_bytes(graph, op));
    });
  }

  void add_variables() {
    for (int index = 0; index < model_.graph_count(); ++index) {
      for (const Tensor* tensor : model_.graph(index).tensors()) {
        if (tensor->is_variable && planned_offset(model_, index, tensor->id) < 0) add_bytes(tensor->bytes());
      }
    }
  }

  std::int64_t full_tensor_bytes(const Tensor& tensor) const {
    const Quantization& quantization = tensor.quantization;
    if (quantization.scales.empty() || quantization.zero_points.empty()) return size_of(kFullTensor);
    const std::int64_t zero_points = 4 * (1 + std::ssize(quantization.scales));
    return size_of(kFullTensor) + size_of(kAffineQuantization) + aligned(zero_points, pointer_);
  }

  /// A kernel that is being prepared unpacks its operands in full, and many do so twice.
  std::int64_t preparation_bytes(const Graph& graph, const Operator& op) const {
    std::int64_t bytes = 0;
    for (const TensorIds* operands : {&op.inputs, &op.outputs}) {
      for (const TensorId id : *operands) bytes += id == TensorId::None ? 0 : full_tensor_bytes(graph[id]);
    }
    const Category category = info_of(op.kind).category;
    return category == Category::Dense || category == Category::Recurrent ? bytes : 2 * bytes;
  }

  void add_ports(const TensorIds& ports) {
    add_bytes(pointer_ * std::ssize(ports));
    for (const TensorId id : ports) add_bytes(full_tensor_bytes(model_.main()[id]), pointer_);
  }

  const Model& model_;
  int pointer_;
  std::int64_t bytes_ = 0;
  std::int64_t preparing_ = 0;
};

void require_tflite(const Model& model) {
  if (model.format != Format::Tflite) fail("TFLite Micro runs only .tflite models");
}

std::int64_t kernel_tail_bytes(const Kernel* kernel) {
  return kNode.host_bytes + (kernel == nullptr ? 0 : kernel->options.host_bytes + aligned(kernel->state.host_bytes));
}

}  // namespace

ArenaSize micro_arena(const Model& model) {
  require_tflite(model);
  return Tail(model, kHostPointer).measure(arena_layout(model));
}

MicroEstimate estimate_micro(const Model& model) {
  require_tflite(model);
  const ArenaLayout layout = arena_layout(model);
  MicroEstimate estimate{Tail(model, kHostPointer).measure(layout),
                         Tail(model, kTargetPointer).measure(layout),
                         {},
                         find_plan_fault(model)};
  const bool is_hidden = hides_weights(model);
  for (int index = 0; index < model.graph_count(); ++index) {
    const Graph& graph = model.graph(index);
    const auto is_constant = [&](TensorId id) { return id != TensorId::None && graph[id].is_constant(); };
    int position = 0;
    for (const Operator* op : graph.operators()) {
      std::optional<std::string> reason = micro_objection(graph, *op);
      if (!reason && is_hidden && std::any_of(op->inputs.begin(), op->inputs.end(), is_constant)) {
        reason = "its constants lie beyond the FlatBuffer, from where --pipeline micro would move them";
      }
      if (reason) estimate.unsupported.push_back({index, position, op->id, std::move(*reason)});
      ++position;
    }
  }
  return estimate;
}

std::int64_t operator_tail_bytes(const Graph& graph, const Operator& op) {
  std::int64_t bytes = kernel_tail_bytes(find_kernel(op)) + kTensorTailBytes * std::ssize(op.outputs);
  for (const std::int64_t request : persistent_requests(graph, op, kHostPointer)) bytes += aligned(request);
  return bytes + kHostPointer * std::ssize(scratch_requests(graph, op));
}

std::int64_t operator_tail_bytes(Kind kind) {
  return kernel_tail_bytes(find_kernel(kind)) + kTensorTailBytes;
}

}  // namespace passlens::memory
