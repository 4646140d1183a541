#pragma once

#include <map>
#include <set>

#include "pipeline/plan/listing.hpp"
#include "pipeline/plan/stage_data.hpp"

namespace vidweir {

/// A band is too short a run for the processor's own prefetcher, so each asks for the rows that the next adds.
class Prefetches {
public:
    /// How a stage goes along the rows of a plane.
    struct Walk {
        std::string column;
        int cell_bytes = 0;
        int cells_each_turn = 0;
    };

    /// `rows` has one for each band. A plane's first walk stands for all.
    void note(int plane, const Walk& walk, const std::vector<int32_t>& rows);

    void write(StageData& data, Listing& listing) const;

private:
    std::map<int, Walk> walks_;
    std::map<int, std::set<std::vector<int32_t>>> rows_;
};

}  // namespace vidweir
