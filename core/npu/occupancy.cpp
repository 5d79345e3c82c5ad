#include "npu/occupancy.h"

#include <algorithm>
#include <numeric>

namespace passlens::npu {

bool may_overwrite(const Program& program, const Job& job, const Operand& input) {
  const bool one_to_one = is_pointwise(job.engine) || (is_pooling(job.engine) && job.sweep.area() == 1);
  const Buffer& from = program[input];
  const Buffer& to = program[job.tail().output];
  return one_to_one && !job.transposed && !from.is_constant && !from.is_output && !from.is_state && !to.is_state &&
         from.bits == to.bits &&
         (from.is_unsigned == to.is_unsigned || from.tensor == TensorId::None || to.tensor == TensorId::None) &&
         from.readers.size() == 1 && to.writers.size() == 1;
}

Occupancy::Occupancy(const Program& program, const Schedule& schedule, Bus bus) : lease_index_(program.buffers.size()) {
  std::size_t end = 0;
  for (JobId id = 0; id < program.jobs.size(); ++id) {
    const bool continues = schedule[id].cascade && *schedule[id].cascade != id;
    if (!continues) end += 2;
    moments_.push_back(end - 2);
    place_job(program, schedule, id, bus);
  }
  total(program, end);
}

const Lease* Occupancy::lease_of(BufferId buffer) const {
  const auto& index = lease_index_[buffer];
  return index ? &leases_[*index] : nullptr;
}

std::int64_t Occupancy::peak() const {
  return *std::max_element(usage_.begin(), usage_.end());
}

Lease& Occupancy::touch(const Program& program, BufferId buffer, std::size_t moment) {
  const BufferId owner = program.buffers[buffer].shares.value_or(buffer);
  if (!lease_index_[owner]) {
    lease_index_[owner] = leases_.size();
    leases_.push_back({program.buffers[owner].bytes(), moment, moment, {owner}});
  }
  lease_index_[buffer] = lease_index_[owner];
  Lease& lease = leases_[*lease_index_[owner]];
  lease.last = moment + 1;
  return lease;
}

void Occupancy::place_weights(const Staging& staging, JobId id) {
  const std::size_t moment = moments_[id];
  for (std::size_t index = 0; index < staging.buffers.size(); ++index) {
    if (staging.buffers.at(index) == 0) continue;
    const bool early = index == 0 && staging.prefetches && moment > 0;
    leases_.push_back(
        {staging.buffers.at(index), moment - (early ? 1 : 0), moment + (index == staging.last_buffer ? 1 : 0), {}, id});
  }
}

void Occupancy::place_job(const Program& program, const Schedule& schedule, JobId id, Bus bus) {
  const Job& job = program.jobs[id];
  const Plan& plan = schedule[id];
  const std::size_t moment = moments_[id];
  const auto is_here = [&](BufferId buffer) {
    return program.buffers[buffer].bus == bus && !program.buffers[buffer].is_constant;
  };
  if (plan.staging && bus == Bus::Sram) place_weights(*plan.staging, id);

  const bool reads_rows = id > 0 && schedule[id - 1].rolling_bytes > 0;
  for (const Operand* operand : program.reads(job)) {
    const bool is_rows = reads_rows && operand->buffer == program.jobs[id - 1].output.buffer;
    if (is_here(operand->buffer) && !is_rows) touch(program, operand->buffer, moment);
  }
  for (const BufferId buffer : job.more_outputs)
    if (is_here(buffer)) touch(program, buffer, moment);

  const BufferId result = job.tail().output.buffer;
  if (plan.rolling_bytes > 0) {
    if (bus != Bus::Sram) return;
    lease_index_[result] = plan.rolls_in_place ? lease_index_[program.main_input(job).buffer] : leases_.size();
    if (!plan.rolls_in_place) leases_.push_back({plan.rolling_bytes, moment, moment + 1, {result}, id, true});
    return;
  }
  if (!is_here(result) || program.buffers[result].bits == 0) return;
  const Buffer& to = program.buffers[result];
  for (const Operand& operand : job.inputs) {
    const Buffer& from = program[operand];
    if (!plan.cascade && is_here(operand.buffer) && may_overwrite(program, job, operand) && from.shape == to.shape &&
        from.is_linear == to.is_linear) {
      lease_index_[result] = lease_index_[operand.buffer];
      touch(program, result, moment).buffers.push_back(result);
      return;
    }
  }
  touch(program, result, moment);
}

void Occupancy::total(const Program& program, std::size_t end) {
  usage_.assign(end + 2, 0);
  for (Lease& lease : leases_) {
    for (const BufferId id : lease.buffers) {
      const Buffer& buffer = program.buffers[id];
      if (buffer.is_input || buffer.is_state) lease.first = 0;
      if (buffer.is_output || buffer.is_state) lease.last = end;
    }
    usage_[lease.first] += lease.bytes;
    usage_[lease.last + 1] -= lease.bytes;
  }
  std::partial_sum(usage_.begin(), usage_.end(), usage_.begin());
  usage_.pop_back();
}

}  // namespace passlens::npu
