#include "npu/program.h"

namespace passlens::npu {

bool is_chained(const Job& job, std::size_t index, const Operand& operand) {
  return operand.buffer == (index == 0 ? job : job.chain[index - 1]).output.buffer;
}

const Operand& Program::main_input(const Job& job) const {
  const Operand& first = job.inputs.front();
  if (!is_elementwise(job.engine) || job.inputs.size() < 2) return first;
  const Operand& second = job.inputs[1];
  const bool only_second_varies = (*this)[first].is_constant && !(*this)[second].is_constant;
  return only_second_varies || (first.part != job.output.part && second.part == job.output.part) ? second : first;
}

std::vector<const Operand*> Program::reads(const Job& job) const {
  std::vector<const Operand*> operands;
  for (const Operand& operand : job.inputs) operands.push_back(&operand);
  for (std::size_t index = 0; index < job.chain.size(); ++index) {
    for (const Operand& operand : job.chain[index].inputs)
      if (!is_chained(job, index, operand)) operands.push_back(&operand);
  }
  return operands;
}

void Program::link() {
  for (Buffer& buffer : buffers) {
    buffer.writers.clear();
    buffer.readers.clear();
  }
  for (JobId id = 0; id < jobs.size(); ++id) {
    const Job& job = jobs[id];
    for (const Operand* operand : reads(job)) (*this)[*operand].readers.push_back(id);
    (*this)[job.tail().output].writers.push_back(id);
    for (const BufferId buffer : job.more_outputs) buffers[buffer].writers.push_back(id);
  }
}

}  // namespace passlens::npu
