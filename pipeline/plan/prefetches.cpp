#include "pipeline/plan/prefetches.hpp"

#include <fmt/format.h>

namespace vidweir {

void Prefetches::note(int plane, const Walk& walk, const std::vector<int32_t>& rows) {
    walks_.try_emplace(plane, walk);
    rows_[plane].insert(rows);
}

void Prefetches::write(StageData& data, Listing& listing) const {
    constexpr int cache_line = 64;
    for (const auto& [plane, walk] : walks_) {
        // A band in the middle shows which rows are new, since no border disturbs it.
        std::set<int> held;
        for (const std::vector<int32_t>& rows : rows_.at(plane)) {
            held.insert(rows[(rows.size() - 1) / 2]);
        }
        for (std::vector<int32_t> next : rows_.at(plane)) {
            std::copy(next.begin() + 1, next.end(), next.begin());
            if (held.insert(next[(next.size() - 1) / 2]).second) {
                const std::string row = data.plane_row(plane, next);
                for (int byte = 0; byte < walk.cell_bytes * walk.cells_each_turn; byte += cache_line) {
                    listing.statement(fmt::format("__builtin_prefetch({} + ({}) * {} + {}, 0, 2)", row, walk.column,
                                                  walk.cell_bytes, byte),
                                      {});
                }
            }
        }
    }
}

}  // namespace vidweir
