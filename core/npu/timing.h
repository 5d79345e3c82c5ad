// How long the NPU computes on a job, and how much it moves to and from memory meanwhile.
#pragma once

#include <array>
#include <cstdint>

#include "npu/blocks.h"
#include "npu/hardware.h"
#include "npu/program.h"

namespace passlens::npu {

/// A part of a job that the NPU runs as one command.
struct Piece {
  /// Of the job's first input.
  Box input;
  Box output;
  /// Where biases are read from.
  Bus scales = Bus::External;
  /// The pipeline fills before the first piece and drains after the last; between pieces it stays full.
  bool is_first = true;
  bool is_last = true;
};

Piece whole_piece(const Job& job, Bus scales);

struct Busy {
  double cycles = 0;
  /// Whether the multipliers take longer than the output unit.
  bool on_macs = false;
};

/// Bytes for each bus and stream.
class Traffic {
 public:
  void add(Bus bus, Stream stream, double bytes);
  double bytes(Bus bus) const;
  /// The bus is shared, and each stream has a limit of its own.
  double cycles(Bus bus, const Target& target) const;

 private:
  std::array<std::array<double, kStreams>, 2> bytes_{};
};

/// One job cut into blocks, on one target.
class Timing {
 public:
  Timing(const Program& program, const Job& job, const Blocking& blocking, const Target& target)
      : program_(program), job_(job), blocking_(blocking), target_(target) {}

  Busy busy(const Piece& piece) const;
  /// How often the weights are read: once for each block of the output's height and width.
  std::int64_t weight_reads(const Piece& piece) const;
  double elements_read(const Piece& piece, std::size_t input) const;
  /// What the whole job moves, weights aside.
  Traffic activation_traffic() const;

 private:
  bool is_u85() const { return target_.series() == Series::U85; }
  double stored_elements(const Box& box, const Operand& operand) const;
  double bus_bytes(const Operand& operand, const Box& shape, bool writes, double elements) const;
  double block_read_cycles(const Piece& piece) const;
  double block_write_cycles(const Piece& piece) const;
  double banked_output_rate() const;
  double u85_output_rate() const;
  double pass_cycles(std::int64_t positions, const Box& micro_blocks, std::int64_t depth) const;
  Busy windowed(const Piece& piece, double rate) const;
  Busy streamed(const Piece& piece, double rate) const;
  void add_chain_traffic(Traffic& traffic) const;

  const Program& program_;
  const Job& job_;
  const Blocking& blocking_;
  const Target& target_;
};

}  // namespace passlens::npu
