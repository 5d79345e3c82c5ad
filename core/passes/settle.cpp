// One rewrite can open the way for a pass that has already run. This repeats them all until nothing changes, so that
// a pipeline leaves its own output alone.

#include <algorithm>

#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

constexpr int kMostRounds = 12;

void settle(Rewriter& rewriter) {
  std::vector<const Pass*> earlier = rewriter.chosen_passes();
  earlier.erase(std::ranges::find(earlier, &settle, &Pass::run), earlier.end());
  std::size_t idle = 0;
  for (std::size_t turn = 0; idle < earlier.size() && turn < kMostRounds * earlier.size(); ++turn) {
    idle = rewriter.run_nested(*earlier[turn % earlier.size()]) ? 0 : idle + 1;
  }
}

const Registration kSettle({"settle", "Repeat the passes before this one until none finds more to do", settle,
                            Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
