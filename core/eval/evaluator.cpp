#include "eval/evaluator.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "base/text.h"
#include "eval/kernel.h"
#include "ir/values.h"

namespace passlens::eval {
namespace {

using Value = std::shared_ptr<const Tensor>;

/// What starting an operator costs, so that an endless loop of tiny ones meets the limit in good time.
constexpr int kOperatorWork = 20'000;

/// What a graph keeps from run to run.
struct Plan {
  std::vector<const Operator*> operators;
  /// By tensor: the last operator that needs it, or null if it must outlive them all.
  std::vector<const Operator*> last_use;
  std::unordered_map<TensorId, Value> variables;

  explicit Plan(const Graph& graph) : operators(graph.operators()), last_use(graph.tensor_slots()) {
    for (const Operator* op : operators) {
      // A graph that cannot finish is refused before any work.
      kernel_for(*op);
      for (const TensorIds* side : {&op->inputs, &op->outputs}) {
        for (const TensorId id : *side) {
          if (id != TensorId::None && !graph.is_output(id)) last_use[slot(id)] = op;
        }
      }
    }
  }
};

/// One run of one graph.
struct Frame {
  const Graph& graph;
  Plan& plan;
  std::vector<Value> values;
};

Value value_like(const Tensor& form, const Shape& shape, Constant data) {
  return std::make_shared<Tensor>(
      Tensor{form.id, form.name, form.type, shape.frozen(), form.quantization, std::move(data)});
}

/// As LiteRT resets a variable: int8 to its zero point, and every other type to zero bytes.
Constant initial_state(const Tensor& variable, Budget& budget) {
  const Array<std::byte> bytes = budget.make<std::byte>(variable.bytes());
  const std::int64_t fill = variable.type == DataType::Int8 ? variable.quantization.zero_point() : 0;
  std::ranges::fill(bytes, static_cast<std::byte>(fill));
  return {bytes.owner(), bytes};
}

Value dense_value(const Tensor& stored, Budget& budget) {
  if (!stored.sparsity) return value_like(stored, stored.shape, stored.data);
  budget.expect_room(static_cast<double>(stored.shape.elements()) * sizeof(std::int64_t));
  budget.spend(static_cast<double>(stored.shape.elements()) * Budget::kElementWork);
  return value_like(stored, stored.shape, densified(stored).data);
}

bool is_plain(const Tensor& tensor) {
  return tensor.is_constant() && !tensor.sparsity && tensor.shape.is_static();
}

/// Runs one operator, and names it in any error.
std::vector<Tensor> execute(const Graph& graph, const Operator& op, std::span<const Tensor* const> inputs,
                            Budget& budget, Runtime* runtime) {
  const auto message = [&](const Error& error) { return fmt::format("{}: {}", op.label(), error.what()); };
  try {
    budget.spend(kOperatorWork);
    return Call(graph, op, inputs, budget, runtime).execute();
  } catch (const Unsupported& error) {
    throw Unsupported(message(error));
  } catch (const Error& error) {
    throw Error(message(error));
  }
}

}  // namespace

struct Evaluator::State final : Runtime {
  State(const Model& evaluated, Options chosen) : model(evaluated), options(std::move(chosen)) {}

  std::vector<Tensor> run_subgraph(int index, std::span<const Tensor> inputs) override {
    const Graph& graph = model.graph(index);
    if (frames.size() > limits::kNesting) fail("subgraphs nest more than {} deep", limits::kNesting);
    budget.spend(kOperatorWork + static_cast<double>(graph.tensor_slots()) * Budget::kElementWork);
    Frame frame{graph, plans.try_emplace(index, graph).first->second, std::vector<Value>(graph.tensor_slots())};
    frames.push_back(&frame);
    bind(inputs);
    for (const Operator* op : frame.plan.operators) step(*op);
    std::vector<Tensor> outputs;
    for (const TensorId id : graph.outputs()) outputs.push_back(*value_of(id));
    frames.pop_back();
    return outputs;
  }

  void update_variable(TensorId id, Constant data) override {
    const Tensor& form = frames.back()->graph[id];
    if (!form.is_variable) fail("its state '{}' is not a variable", printable(form.name));
    place_of(id) = value_like(form, value_of(id)->shape, std::move(data));
  }

  void bind(std::span<const Tensor> inputs) {
    const Graph& graph = frames.back()->graph;
    if (inputs.size() != graph.inputs.size())
      fail("the graph takes {} inputs, not {}", graph.inputs.size(), inputs.size());
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      const Value value = value_like(graph[graph.inputs[index]], inputs[index].shape, inputs[index].data);
      if (std::cmp_less(value->data.size(), value->bytes()))
        fail("the data of input {} does not fill its shape", index);
      place_of(value->id) = value;
    }
  }

  Value& place_of(TensorId id) {
    Frame& frame = *frames.back();
    return frame.graph[id].is_variable ? frame.plan.variables[id] : frame.values[slot(id)];
  }

  const Value& value_of(TensorId id) {
    Value& value = place_of(id);
    if (value) return value;
    const Value& stored = frames.back()->graph.record(id);
    if (stored->data) {
      value = is_plain(*stored) ? stored : dense_value(*stored, budget);
    } else if (stored->is_variable || stored->shape.elements() == 0) {
      value = value_like(*stored, stored->shape, initial_state(*stored, budget));
    } else {
      fail("nothing gives tensor '{}' a value", printable(stored->name));
    }
    return value;
  }

  void step(const Operator& op) {
    Frame& frame = *frames.back();
    // A kernel may replace a variable that it still reads.
    std::vector<Value> held;
    std::vector<const Tensor*> inputs;
    for (const TensorId id : op.inputs) {
      held.push_back(id == TensorId::None ? nullptr : value_of(id));
      inputs.push_back(held.back().get());
    }
    for (Tensor& result : execute(frame.graph, op, inputs, budget, this)) {
      if (options.observer && frames.size() == 1) options.observer(op, result);
      const TensorId id = result.id;
      place_of(id) = std::make_shared<Tensor>(std::move(result));
    }
    for (const TensorIds* side : {&op.inputs, &op.outputs}) {
      for (const TensorId id : *side) {
        if (id != TensorId::None && frame.plan.last_use[slot(id)] == &op) frame.values[slot(id)] = nullptr;
      }
    }
  }

  const Model& model;
  Options options;
  Budget budget{options};
  std::map<int, Plan> plans;
  std::vector<Frame*> frames;
};

Evaluator::Evaluator(const Model& model, Options options)
    : state_(std::make_unique<State>(model, std::move(options))) {}

Evaluator::~Evaluator() = default;

std::vector<Tensor> Evaluator::run(std::span<const Tensor> inputs, int subgraph) {
  // A run that threw has left its frames behind.
  state_->frames.clear();
  state_->budget.restart();
  return state_->run_subgraph(subgraph, inputs);
}

std::vector<Tensor> evaluate(const Graph& graph, const Operator& op, std::span<const Tensor* const> inputs,
                             const Options& options) {
  Budget budget(options);
  std::vector<Value> held;
  std::vector<const Tensor*> values(inputs.begin(), inputs.end());
  for (const Tensor*& value : values) {
    if (value != nullptr && !is_plain(*value)) value = held.emplace_back(dense_value(*value, budget)).get();
  }
  return execute(graph, op, values, budget, nullptr);
}

}  // namespace passlens::eval
