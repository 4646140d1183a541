#pragma once

#include <span>

#include "pipeline/plan/plan.hpp"
#include "pipeline/plan/stages.hpp"

namespace vidweir {

/// Nothing if some pixel depends on the whole frame, on another frame or on the time.
std::optional<Patchwork> cut_into_cells(const Graph& graph, const std::vector<Pass>& passes, const Plan& plan);

/// The samples that cover some of a side's pixels, in a channel that has `samples` of them along it.
Span samples_of(Span pixels, int side, int samples);

/// A block of a patchwork's cells.
struct Patch {
    Span columns;
    Span rows;

    [[nodiscard]] Rectangle input(const Patchwork& patchwork) const;
    [[nodiscard]] Rectangle output(const Patchwork& patchwork) const;
};

/// The cells that changes of the input reach, each once. Nothing if the whole frame would cost no more.
std::optional<std::vector<Patch>> patches_for(const Patchwork& patchwork, std::span<const Rectangle> changes);

/// For strips: a header as that of the whole frame, and room behind it for the tasks of any patches.
std::vector<int32_t> room_for_patches(const Patchwork& patchwork, std::span<const int32_t> whole_header);

/// For strips: writes the tasks into that room of the plan's table, and returns the launch that does them.
Launch write_patches(Plan& plan, std::span<const Patch> patches);

}  // namespace vidweir
