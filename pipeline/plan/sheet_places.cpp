#include "pipeline/plan/sheet_places.hpp"

namespace vidweir {
namespace {

constexpr size_t line_bytes = line_length * sizeof(float);

std::set<SheetId> sheets_in(const Graph& graph, const Pass& pass) {
    std::set<SheetId> sheets;
    if (pass.transform) {
        sheets.insert(graph[*pass.transform].sheets()[0]);
    }
    for (const Stage& stage : pass.stages) {
        for (const NodeId member : stage.members) {
            for (const SheetId sheet : graph[member].sheets()) {
                if (sheet >= first_internal_plane && !graph.sheet(sheet).home) {
                    sheets.insert(sheet);
                }
            }
        }
    }
    return sheets;
}

}  // namespace

Block take_block(Arena& arena, const Sheet& sheet) {
    Block block{0, sheet.row_bytes() / static_cast<int>(line_bytes), sheet.size.height};
    block.first = arena.take(block.lines() * (sheet.kind == Sheet::Kind::alternating ? 2 : 1));
    return block;
}

SheetPlaces::SheetPlaces(const Graph& graph, const std::vector<Pass>& passes, Arena& arena, Plan& plan)
    : graph_(graph), arena_(arena) {
    for (const Pass& pass : passes) {
        for (const SheetId sheet : sheets_in(graph, pass)) {
            last_users_[sheet] = &pass;
        }
    }
    // Those that are cleared come first, so that one fill does for all.
    plan.cleared.offset = arena.size() * line_bytes;
    for (const bool is_cleared : {true, false}) {
        for (const auto& [id, pass] : last_users_) {
            const Sheet& sheet = graph.sheet(id);
            const bool is_shared = sheet.kind == Sheet::Kind::scratch && sheet.sample == Sample::single;
            if (!is_shared && (sheet.kind == Sheet::Kind::cleared) == is_cleared) {
                const Block& block = blocks_[id] = take_block(arena, sheet);
                plan.cleared.bytes += is_cleared ? block.lines() * line_bytes : 0;
                if (sheet.content) {
                    plan.tables.push_back({block.first * line_bytes, sheet.content});
                }
            }
        }
    }
    for (Report& report : plan.reports) {
        report.numbers = {blocks_.at(report.sheet).first * line_bytes,
                          graph.sheet(report.sheet).size.width * sizeof(float)};
    }
}

void SheetPlaces::begin_pass(const Pass& pass) {
    for (const SheetId sheet : sheets_in(graph_, pass)) {
        if (!blocks_.contains(sheet)) {
            blocks_[sheet] = take_block(arena_, graph_.sheet(sheet));
        }
    }
}

void SheetPlaces::end_pass(const Pass& pass) {
    for (const auto& [id, last_user] : last_users_) {
        const Sheet& sheet = graph_.sheet(id);
        if (last_user == &pass && sheet.kind == Sheet::Kind::scratch && sheet.sample == Sample::single) {
            arena_.release(blocks_.at(id).first, blocks_.at(id).lines());
        }
    }
}

}  // namespace vidweir
