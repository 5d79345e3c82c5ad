// Calls to subgraphs, and resource variables.
#include <array>

#include "base/text.h"
#include "eval/kernel.h"

namespace passlens::eval {
namespace {

using Values = std::vector<Tensor>;

Values inputs_from(const Call& call, std::size_t first) {
  Values values;
  for (std::size_t index = first; index < call.count(); ++index) values.push_back(call.input(index));
  return values;
}

/// Then and else, or condition and body. TOSA lists them in that order, and TFLite names each.
int callee(const Call& call, std::size_t which) {
  constexpr std::array kBranches{"then_subgraph_index", "else_subgraph_index"};
  constexpr std::array kLoopParts{"cond_subgraph_index", "body_subgraph_index"};
  if (call.kind() == Kind::If) return call.options().integer(kBranches.at(which));
  if (call.kind() == Kind::While) return call.options().integer(kLoopParts.at(which));
  const Ints subgraphs = called_subgraphs(call.op());
  if (which >= subgraphs.size()) fail("it names no subgraph {}", which);
  return subgraphs[which];
}

void forward_all(Call& call, const Values& values) {
  if (values.size() != call.output_count())
    fail("it has {} outputs for {} results", call.output_count(), values.size());
  for (std::size_t index = 0; index < values.size(); ++index) call.forward(values[index], index);
}

std::int64_t scalar_of(const Call& call, const Tensor& value) {
  if (value.shape.elements() != 1) fail("its condition has {} elements", value.shape.elements());
  return decode<std::int64_t>(call.budget(), value)[0];
}

void branch(Call& call) {
  const int taken = callee(call, scalar_of(call, call.input()) != 0 ? 0 : 1);
  forward_all(call, call.runtime().run_subgraph(taken, inputs_from(call, 1)));
}

void loop(Call& call) {
  Values values = inputs_from(call, 0);
  const int condition = callee(call, 0);
  const int body = callee(call, 1);
  while (true) {
    const Values verdict = call.runtime().run_subgraph(condition, values);
    if (verdict.size() != 1) fail("its condition has {} outputs", verdict.size());
    if (scalar_of(call, verdict.front()) == 0) break;
    values = call.runtime().run_subgraph(body, values);
  }
  forward_all(call, values);
}

void call_subgraph(Call& call) {
  forward_all(call, call.runtime().run_subgraph(callee(call, 0), inputs_from(call, 0)));
}

void call_once(Call& call) {
  if (call.runtime().initialized.insert(callee(call, 0)).second) call.runtime().run_subgraph(callee(call, 0), {});
}

/// A handle's data is the name of its variable.
void make_handle(Call& call) {
  const std::string name =
      fmt::format("{}/{}", call.options().string("container"), call.options().string("shared_name"));
  const std::span<const std::byte> bytes = std::as_bytes(std::span(name));
  call.write(Constant(Bytes(bytes.begin(), bytes.end())));
}

std::string variable_name(const Call& call) {
  const std::span<const std::byte> bytes = call.input().data.bytes();
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void read_variable(Call& call) {
  const auto found = call.runtime().resources.find(variable_name(call));
  if (found == call.runtime().resources.end()) fail("variable '{}' has no value yet", printable(variable_name(call)));
  call.forward(found->second);
}

void assign_variable(Call& call) {
  call.runtime().resources.insert_or_assign(variable_name(call), call.input(1));
}

/// TOSA's variables are tensors, whose values the evaluator keeps.
void copy_variable(Call& call) {
  call.forward(call.input());
}

const Kernels kKernels{
    {Kind::If, branch},
    {Kind::TosaCondIf, branch},
    {Kind::While, loop},
    {Kind::StableHloWhile, loop},
    {Kind::TosaWhileLoop, loop},
    {Kind::Call, call_subgraph},
    {Kind::StableHloComposite, call_subgraph},
    {Kind::CallOnce, call_once},
    {Kind::VarHandle, make_handle},
    {Kind::ReadVariable, read_variable},
    {Kind::AssignVariable, assign_variable},
    {Kind::TosaVariableRead, copy_variable},
    {Kind::TosaVariableWrite, copy_variable},
};

}  // namespace
}  // namespace passlens::eval
