#include <algorithm>
#include <array>
#include <utility>

#include "npu/arrange.h"

namespace passlens::npu {
namespace {

constexpr std::size_t kLongestChain = 4;
constexpr int kMostChainInputs = 3;

void record_fusion(Program& program, const Job& absorbed, const Job& into) {
  if (absorbed.source != into.source) program.fused_into[slot(absorbed.source)] = into.source;
}

/// The job that alone writes all of a buffer that only one operand reads.
Job* private_writer(Program& program, const Operand& operand) {
  const Buffer& buffer = program[operand];
  if (buffer.is_visible() || buffer.writers.size() != 1 || buffer.readers.size() != 1 || operand.is_slice)
    return nullptr;
  Job& writer = program.jobs[buffer.writers.front()];
  return writer.on_npu() && writer.engine != Engine::Gather && !writer.output.is_slice ? &writer : nullptr;
}

/// `writer` takes over the result of `copy`, which is left writing the buffer that nothing reads any more.
void write_directly(Program& program, Job& writer, JobId copy_id) {
  Job& copy = program.jobs[copy_id];
  const JobId writer_id = program[copy.inputs.front()].writers.front();
  std::swap(writer.output, copy.output);
  std::vector<JobId>& writers = program[writer.output].writers;
  if (writers.size() == 1) writers.front() = writer_id;
  record_fusion(program, copy, writer);
}

void read_slice_directly(Program& program, const Job& copy) {
  const Buffer& sliced = program[copy.output];
  if (sliced.shape.volume() != copy.output.whole.volume() || sliced.shape.c != copy.output.whole.c) return;
  for (const JobId id : sliced.readers) {
    Job& reader = program.jobs[id];
    if (!reader.on_npu() || reader.engine == Engine::Gather) return;
    if (reader.engine == Engine::Transpose) continue;
    for (Operand& operand : reader.inputs) {
      if (operand.buffer != copy.output.buffer || operand.is_slice || operand.whole != copy.output.whole) continue;
      operand = copy.inputs.front();
      record_fusion(program, copy, reader);
    }
  }
}

/// An addition scales its own operands, if both are widened just for it.
void widen_inside(Program& program, Job& addition) {
  std::array<Job*, 2> widenings{};
  for (std::size_t index = 0; index < widenings.size(); ++index) {
    Job* writer = private_writer(program, addition.inputs[index]);
    if (writer == nullptr || !writer->is_tosa_rescale || writer->inputs.front().bits > 16) return;
    widenings.at(index) = writer;
  }
  for (std::size_t index = 0; index < widenings.size(); ++index) {
    addition.inputs[index] = widenings.at(index)->inputs.front();
    record_fusion(program, *widenings.at(index), addition);
  }
}

void bypass_rescales(Program& program) {
  for (JobId id = 0; id < program.jobs.size(); ++id) {
    Job& job = program.jobs[id];
    if (job.engine == Engine::Add && job.inputs.size() == 2) widen_inside(program, job);
    Job* writer = job.is_tosa_rescale ? private_writer(program, job.inputs.front()) : nullptr;
    if (writer == nullptr || writer->rescales || job.inputs.front().bits < 32 ||
        job.inputs.front().whole != writer->output.whole)
      continue;
    if (!writer->weights && !is_elementwise(writer->engine) && writer->engine != Engine::Resize &&
        writer->engine != Engine::AveragePool && writer->engine != Engine::MatMul &&
        writer->engine != Engine::ReduceSum)
      continue;
    write_directly(program, *writer, id);
    writer->rescales = true;
    writer->result_bits = writer->output.bits;
    job.is_tosa_rescale = false;
  }
}

/// The older NPUs rescale 32-bit values only by multiplying them, after widening any that are narrower.
void multiply_wide_rescales(Program& program) {
  const auto add_buffer = [&](const Box& box, int bits, bool is_constant, Bus bus) {
    program.buffers.push_back({.shape = box, .bits = bits, .bus = bus, .is_constant = is_constant});
    return Operand{program.buffers.size() - 1, box, box, bits};
  };
  for (JobId id = 0, end = program.jobs.size(); id < end; ++id) {
    const Job job = program.jobs[id];
    Operand value = job.inputs.empty() ? Operand{} : job.inputs.front();
    if (!job.is_tosa_rescale || std::max(value.bits, job.output.bits) < 32) continue;
    const Bus bus = program[job.output].bus;
    if (value.bits < 32) {
      const Operand wide = add_buffer(value.part, 32, false, bus);
      program.jobs.push_back(
          {.engine = Engine::Add, .source = job.source, .inputs = {value}, .output = wide, .result_bits = 32});
      value = wide;
    }
    program.jobs[id].engine = Engine::Multiply;
    program.jobs[id].inputs = {value, add_buffer({}, 32, true, bus)};
  }
  program.link();
}

/// Elementwise work on thin tensors fills its bricks better in another shape.
void deepen(Job& job) {
  const Box& box = job.output.part;
  const auto fits = [&](const Operand& operand) {
    return operand.part == operand.whole && (operand.part == box || operand.part.volume() == 1);
  };
  if (!is_pointwise(job.engine) || box.c >= 8 || box.volume() <= kBrick || !fits(job.output) ||
      !std::all_of(job.inputs.begin(), job.inputs.end(), fits))
    return;
  constexpr std::int64_t kLargestFactor = 1 << 10;
  Box deep;
  std::int64_t rest = box.volume();
  for (std::int64_t factor = 2; rest > 1;) {
    if (factor > kLargestFactor || factor * factor > rest) factor = rest;
    if (rest % factor != 0) {
      ++factor;
      continue;
    }
    (deep.c < kBrick ? deep.c : deep.w < deep.h ? deep.w : deep.h) *= factor;
    rest /= factor;
  }
  if (deep.h < deep.w) std::swap(deep.h, deep.w);
  for (Operand& operand : job.inputs)
    if (operand.part.volume() > 1) operand.whole = operand.part = deep;
  job.output.whole = job.output.part = deep;
}

/// The operand of `next` that could come straight from `job`.
const Operand* direct_operand(const Program& program, const Job& job, const Job& next) {
  const Operand& written = job.tail().output;
  const Buffer& buffer = program[written];
  if (!job.on_npu() || !next.on_npu() || job.engine == Engine::Gather || job.repeats != next.repeats ||
      buffer.is_output || buffer.is_state != program[next.output].is_state || buffer.writers.size() != 1 ||
      buffer.readers.size() != 1 || (written.part != written.whole && !job.transposed))
    return nullptr;
  const auto read = std::find_if(next.inputs.begin(), next.inputs.end(),
                                 [&](const Operand& operand) { return operand.buffer == written.buffer; });
  if (read == next.inputs.end() || read->part != read->whole) return nullptr;
  if (read->whole == written.whole) return &*read;
  const bool needs_its_shape = (job.weights && !job.weights->is_dense) || job.sweep != Sweep{};
  return needs_its_shape || next.output.part != next.output.whole || next.engine == Engine::Transpose ? nullptr
                                                                                                      : &*read;
}

bool can_activate(const Job& job, const Job& next, bool u85) {
  const Job& last = job.tail();
  if (next.engine == Engine::Transpose)
    return u85 && job.chain.empty() && !job.transposed && job.engine != Engine::Transpose &&
           job.engine != Engine::Resize && !is_elementwise(job.engine);
  if (!is_activation(next.engine) || next.rescales || last.activation != Engine::Copy || is_activation(last.engine))
    return false;
  if (u85) return next.engine != Engine::Clamp || last.inputs.front().bits <= last.result_bits;
  return job.engine != Engine::Transpose || job.output.bits == 8;
}

/// The job keeps its own view of the shape, unless it now writes a part of something larger or transposes.
void take_over_output(Job& job, const Job& next) {
  const Operand before = job.output;
  job.output = next.output;
  job.output.part = before.part;
  if (next.engine == Engine::Transpose) {
    job.transposed = next.output.part;
    job.turns_rows = next.turns_rows;
    return;
  }
  job.activation = next.engine;
  if (next.output.part == next.output.whole) job.output.whole = before.whole;
}

bool can_chain(const Program& program, const Job& job, const Job& next, const Operand& read) {
  const bool turns = job.engine == Engine::Transpose || job.transposed;
  const bool is_wide_copy = job.engine == Engine::Copy && job.inputs.front().bits >= 32;
  if (!is_elementwise(next.engine) || turns || is_wide_copy || job.engine == Engine::Resize ||
      job.chain.size() + 1 >= kLongestChain || job.tail().output.part != next.output.part ||
      read.part != job.output.part)
    return false;
  const auto from_memory = [&](const Operand& operand) {
    return !program[operand].is_constant || operand.part.volume() > 1;
  };
  auto inputs = std::count_if(next.inputs.begin(), next.inputs.end(), from_memory) - 1;
  for (const Operand* operand : program.reads(job)) inputs += from_memory(*operand) ? 1 : 0;
  return inputs <= kMostChainInputs;
}

}  // namespace

void bypass_copies(Program& program, const Target& target) {
  bypass_rescales(program);
  if (target.series() != Series::U85) multiply_wide_rescales(program);
  for (const Job& job : program.jobs) {
    if (job.engine == Engine::Copy && !job.rescales && job.inputs.front().is_slice && !job.output.is_slice)
      read_slice_directly(program, job);
  }
  program.link();
  for (JobId id = 0; id < program.jobs.size(); ++id) {
    const Job& job = program.jobs[id];
    if (job.engine != Engine::Copy || job.rescales || job.repeats > 1 || job.output.part == job.output.whole) continue;
    Job* writer = private_writer(program, job.inputs.front());
    const bool only_moves = writer != nullptr && (writer->engine == Engine::Transpose ||
                                                  (writer->engine == Engine::Copy && !writer->rescales));
    if (writer != nullptr && !only_moves && writer->output.whole == job.inputs.front().whole)
      write_directly(program, *writer, id);
  }
  program.link();
}

void fuse_jobs(Program& program, const Target& target) {
  const bool u85 = target.series() == Series::U85;
  std::vector<Job> jobs;
  jobs.reserve(program.jobs.size());
  for (Job& next : program.jobs) {
    deepen(next);
    const Operand* read = jobs.empty() ? nullptr : direct_operand(program, jobs.back(), next);
    if (read != nullptr && can_activate(jobs.back(), next, u85)) {
      record_fusion(program, next, jobs.back());
      take_over_output(jobs.back().tail(), next);
    } else if (read != nullptr && u85 && can_chain(program, jobs.back(), next, *read)) {
      record_fusion(program, next, jobs.back());
      jobs.back().chain.push_back(std::move(next));
    } else {
      jobs.push_back(std::move(next));
    }
  }
  program.jobs = std::move(jobs);
  program.link();
}

}  // namespace passlens::npu
