#include <unordered_map>

#include "pipeline/plan/assembly.hpp"
#include "pipeline/plan/patches.hpp"

namespace vidweir {
namespace {

/// The columns or the bands that a task has of a stage that stores.
using Share = std::function<Span(const Stage&)>;

struct Step {
    int stage = 0;
    int band = 0;
};

/// Writes the tables that kernels/strips.cl follows for one pass.
class StripsLayout {
public:
    StripsLayout(const Pass& pass, Assembly& assembly)
        : assembly_(assembly), graph_(assembly.graph()), stages_(assembly.place(pass)), families_(stages_.size()) {
        for (int index = 0; index < count_of(stages_); ++index) {
            const Stage& stage = *stages_[index].stage;
            families_[index] = index;
            for (const NodeId source : stage.sources) {
                std::ranges::replace(families_, int{families_[producers_.at(source)]}, index);
            }
            for (const NodeId root : stage.roots) {
                producers_[root] = index;
            }
            if (!stages_[index].is_idle &&
                std::ranges::any_of(stage.roots, [&](NodeId root) { return !pass.kept.contains(root); })) {
                storing_.insert(index);
            }
        }
    }

    void write(int threads, std::optional<Patchwork>& patchwork) {
        const auto [tiles, strips] = choose_tasks(threads);
        std::vector<int> spans(tiles);
        for (int tile = 0; tile < tiles; ++tile) {
            spans[tile] = assembly_.append(spans_of([&](const Stage& stage) {
                const int block = block_of(stage);
                const int blocks = divide_up(stage.size.width, block);
                return Span{blocks * tile / tiles * block, blocks * (tile + 1) / tiles * block};
            }));
        }
        std::vector<int32_t> tasks;
        for (int strip = 0; strip < strips; ++strip) {
            const int steps = assembly_.append(encode(steps_of([&](const Stage& stage) {
                return Span{stage.bands() * strip / strips, stage.bands() * (strip + 1) / strips};
            })));
            for (const int span : spans) {
                tasks.insert(tasks.end(), {steps, span});
            }
        }
        if (patchwork) {
            list_cells(*patchwork);
        }
        const int workers = std::min(threads, tiles * strips);
        // A page between workers keeps one core's prefetcher out of the other's rows.
        const int lines_each = lines_each_ + 64;
        const int first_line = assembly_.arena().take(static_cast<int64_t>(workers) * lines_each);
        tasks.insert(tasks.begin(), {workers, first_line, lines_each, tiles * strips});

        if (patchwork) {
            patchwork->header = assembly_.append(room_for_patches(*patchwork, tasks));
        }
        std::string cases;
        for (int index = 0; index < count_of(stages_); ++index) {
            cases += stages_[index].as_case(index);
        }
        // PoCL hands out groups in shrinking runs; with twice its threads, every thread gets some.
        assembly_.launch(cases, {workers == 1 ? 1 : 2 * threads, 1}, {1, 1}, assembly_.append(tasks));
    }

private:
    void list_cells(Patchwork& patchwork) {
        patchwork.stages = count_of(stages_);
        for (Patchwork::Cut& column : patchwork.columns) {
            column.listed_at = assembly_.append(spans_of([&](const Stage& stage) {
                return samples_of(column.output, patchwork.columns.back().output.end, stage.size.width);
            }));
        }
        for (Patchwork::Cut& row : patchwork.rows) {
            row.listed_at = assembly_.append(encode(steps_of([&](const Stage& stage) {
                Span bands;
                for (const NodeId root : stage.roots) {
                    if (const Node& node = graph_[root]; node.as<operation::Store>() != nullptr) {
                        const Span rows = samples_of(row.output, patchwork.rows.back().output.end, node.size.height);
                        bands =
                            bands.joined({rows.begin / stage.rows_of(node), divide_up(rows.end, stage.rows_of(node))});
                    }
                }
                return bands;
            })));
        }
    }

    /// Tiles across and strips down. More of either balance the load and fit the cache, but each repeats its edges.
    [[nodiscard]] Size choose_tasks(int threads) const {
        Size size;
        int reach = 0;
        int64_t work = 0;
        bool keeps_rows = false;
        bool keeps_rows_whole = false;
        for (int index = 0; index < count_of(stages_); ++index) {
            const Stage& stage = *stages_[index].stage;
            const Node& first = graph_[stage.roots[0]];
            keeps_rows = keeps_rows || !stage.sources.empty();
            work += int64_t{stages_[index].is_idle ? 0 : stage.size.width} * stage.size.height *
                    (first.is_routine() ? first.as<operation::Call>()->extras->cost : 1);
            for (const NodeId root : stage.roots) {
                keeps_rows_whole = keeps_rows_whole || graph_[root].border == Border::wrap || first.is_routine();
                if (storing_.contains(index)) {
                    size = {std::max(size.width, stage.size.width), std::max(size.height, stage.size.height)};
                    reach = std::max(reach, graph_[root].reach);
                }
            }
        }

        const int most = static_cast<int>(std::clamp<int64_t>(work / least_work_for_a_thread, 1, 4L * threads));
        const int busy = std::min(threads, most);
        // Thin strips repeat too much, so tiles make up the number; very wide kept rows are split to stay in cache.
        const int thin = std::max(1, size.height / std::max(2, 4 * reach));
        const int wanted = std::max(reach > 2 && keeps_rows ? size.width / 2048 : 1, divide_up(busy, thin));
        const int tiles = keeps_rows_whole ? 1 : std::clamp(wanted, 1, std::max(1, size.width / 256));
        const int rounds = std::clamp(size.height / std::max(16, 24 * reach) * tiles / busy, 1, most / busy);
        return {tiles, std::min(divide_up(rounds * busy, tiles), thin)};
    }

    [[nodiscard]] int block_of(const Stage& stage) const { return stage.vectors * assembly_.lanes(); }

    /// A `Span` of kernels/strips.cl for each stage, given the columns of those that store.
    [[nodiscard]] std::vector<int32_t> spans_of(const Share& columns_of) const {
        std::map<NodeId, Span> wanted;
        std::vector<int32_t> spans;
        for (int index = count_of(stages_) - 1; index >= 0; --index) {
            const Stage& stage = *stages_[index].stage;
            const int block = block_of(stage);
            const bool stores = storing_.contains(index);
            Span needed = stores ? columns_of(stage) : Span{};
            for (const NodeId root : stage.roots) {
                needed =
                    needed.joined(wanted[root].within(stage.size.width, graph_[root].border.value_or(Border::nearest)));
            }
            const Span run =
                needed.empty() ? Span{block, block} : Span{needed.begin / block * block, round_up(needed.end, block)};
            spans.insert(spans.begin(), {run.begin, run.end, stages_[index].fixed, count_of(stages_[index].fields)});
            // Stores are seen by other tiles, so every column that they write must be right, wanted or not.
            want_inputs(stage, stores ? Span{run.begin, std::min(run.end, stage.size.width)} : needed, wanted);
        }
        return spans;
    }

    void want_inputs(const Stage& stage, Span columns, std::map<NodeId, Span>& wanted) const {
        std::map<NodeId, Span> own;
        for (const NodeId root : stage.roots) {
            own[root] = columns;
        }
        for (auto member = stage.members.rbegin(); member != stage.members.rend() && !columns.empty(); ++member) {
            const Span read = graph_[*member].columns_read(own[*member]);
            for (const NodeId input : graph_[*member].inputs) {
                Span& span = (stage.sources.contains(input) ? wanted : own)[input];
                span = span.joined(read);
            }
        }
    }

    /// Every band that a strip's stores need, each just before its first reader.
    [[nodiscard]] std::vector<Step> steps_of(const Share& bands_of) const {
        std::vector<Step> goals;
        for (const int index : storing_) {
            const Span bands = bands_of(*stages_[index].stage);
            for (int band = bands.begin; band < bands.end; ++band) {
                goals.push_back({index, band});
            }
        }
        // Stores that share rows go down the frame together; others take turns, which keeps less in cache.
        std::ranges::stable_sort(goals, {}, [&](Step step) {
            return std::pair{families_[step.stage], (step.band + 0.5) / stages_[step.stage].stage->bands()};
        });
        std::vector<std::vector<bool>> done;
        done.reserve(stages_.size());
        for (const PlacedStage& placed : stages_) {
            done.emplace_back(placed.stage->bands());
        }
        std::vector<Step> steps;
        for (const Step goal : goals) {
            require(goal, done, steps);
        }
        return steps;
    }

    void require(Step step, std::vector<std::vector<bool>>& done, std::vector<Step>& steps) const {
        if (done[step.stage][step.band]) {
            return;
        }
        done[step.stage][step.band] = true;
        for (const BandField& field : stages_[step.stage].fields) {
            if (field.kind == BandField::Kind::kept_read) {
                const int producer = producers_.at(field.subject);
                const int rows = stages_[producer].stage->rows_of(graph_[field.subject]);
                require({producer, field.values[step.band] / rows}, done, steps);
            }
        }
        steps.push_back(step);
    }

    /// Lines before a kept row's first column, and lines in all. An odd number spreads rows over the cache's sets.
    [[nodiscard]] std::pair<int, int> row_lines(NodeId id) const {
        const Margins margins = assembly_.margins(id);
        const int before = divide_up(margins.left, line_length);
        const int after = round_up(graph_[id].size.width + margins.right, 2 * line_length) / line_length;
        return {before, round_up(before + after, 4) + 1};
    }

    /// The steps as numbers, with each kept row placed in lines that are reused as soon as its last reader is done.
    std::vector<int32_t> encode(const std::vector<Step>& steps) {
        struct Use {
            const Step* last = nullptr;
            int line = -1;
        };
        std::unordered_map<int64_t, Use> uses;
        const auto for_each_row = [&](const Step& step, const auto& action) {
            for (const BandField& field : stages_[step.stage].fields) {
                const bool is_kept =
                    field.kind == BandField::Kind::kept_read || field.kind == BandField::Kind::kept_write;
                action(field, is_kept ? &uses[(int64_t{field.subject} << 32) + field.values[step.band]] : nullptr);
            }
        };
        for (const Step& step : steps) {
            for_each_row(step, [&](const BandField&, Use* use) {
                if (use != nullptr) {
                    use->last = &step;
                }
            });
        }
        Arena rows;
        std::vector<int32_t> numbers;
        for (const Step& step : steps) {
            numbers.push_back(step.stage);
            for_each_row(step, [&](const BandField& field, Use* use) {
                if (use != nullptr && use->line < 0) {
                    const auto [before, lines] = row_lines(field.subject);
                    use->line = rows.take(lines) + before;
                }
                numbers.push_back(use != nullptr ? use->line : field.values[step.band]);
            });
            for_each_row(step, [&](const BandField& field, Use* use) {
                if (use != nullptr && std::exchange(use->last, use->last == &step ? nullptr : use->last) == &step) {
                    const auto [before, lines] = row_lines(field.subject);
                    rows.release(use->line - before, lines);
                }
            });
        }
        numbers.push_back(-1);
        lines_each_ = std::max(lines_each_, rows.size());
        return numbers;
    }

    Assembly& assembly_;
    const Graph& graph_;
    std::vector<PlacedStage> stages_;
    /// Stages that are linked by kept rows have the same number here.
    std::vector<int> families_;
    std::unordered_map<NodeId, int> producers_;
    std::set<int> storing_;
    int lines_each_ = 0;
};

}  // namespace

void lay_out_strips(const Pass& pass, int workers, Assembly& assembly, std::optional<Patchwork>& patchwork) {
    StripsLayout(pass, assembly).write(workers, patchwork);
}

}  // namespace vidweir
