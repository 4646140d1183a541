#pragma once

#include "pipeline/plan/arena.hpp"
#include "pipeline/plan/stage_data.hpp"
#include "pipeline/plan/stages.hpp"

namespace vidweir {

/// A whole plane in the arena.
struct Block {
    int first = 0;
    int lines_per_row = 0;
    int height = 0;

    [[nodiscard]] int line_of(int row) const { return first + row * lines_per_row; }
    [[nodiscard]] int64_t lines() const { return int64_t{lines_per_row} * height; }
};

Block take_block(Arena& arena, const Sheet& sheet);

/// Where each sheet lies in the arena. Floats that one pass hands to another share their memory with later ones.
class SheetPlaces {
public:
    /// Places all that must outlast a frame, and tells the plan what the host must fill, clear and read.
    SheetPlaces(const Graph& graph, const std::vector<Pass>& passes, Arena& arena, Plan& plan);

    /// To be called round the laying out of each pass in turn.
    void begin_pass(const Pass& pass);
    void end_pass(const Pass& pass);

    [[nodiscard]] const Block& operator[](SheetId sheet) const { return blocks_.at(sheet); }

private:
    const Graph& graph_;
    Arena& arena_;
    std::map<SheetId, Block> blocks_;
    std::map<SheetId, const Pass*> last_users_;
};

}  // namespace vidweir
