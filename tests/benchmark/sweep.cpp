#include "tests/benchmark/sweep.hpp"

#include <fmt/format.h>

#include <fstream>
#include <regex>
#include <set>

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/chain.hpp"
#include "tests/benchmark/tables.hpp"

namespace vidweir {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Size, width, height)
}  // namespace vidweir

namespace vidweir::benchmark {

// NOLINTNEXTLINE(misc-const-correctness): the variable is the macro's own.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SweepRow, device, seed, group, name, size, depth, own, library, floor,
                                                peer, peers)

namespace {

/// Half of the bytes are read and half written. As with frames, what is read is not in the cache.
Contestant copy_of(const Frames& frames, size_t bytes) {
    const size_t length = bytes / 2;
    const size_t places = frames.size();
    const std::shared_ptr<void> memory = FramePool::allocate_ordinary(length * (places + 2));
    std::memset(memory.get(), 1, length * (places + 2));
    return in_process("", frames, [=, turn = size_t{0}](const Frame&) mutable {
        auto* const block = static_cast<uint8_t*>(memory.get());
        uint8_t* const target = block + length * (++turn % 2);
        const uint8_t* const source = block + length * (2 + turn % places);
        const int parts = std::clamp(static_cast<int>(length >> 17U), 1, cv::getNumThreads());
        cv::parallel_for_({0, parts}, [&](const cv::Range& range) {
            const size_t start = length / parts * range.start;
            std::memcpy(target + start, source + start, length / parts * range.size());
        });
    });
}

/// The same plan, cut down to one work-group.
Plan transfers_of(Plan plan) {
    plan.launches = {*std::ranges::find_if(plan.launches, [](const Launch& launch) { return !launch.fourier; })};
    plan.launches[0].work_items = plan.launches[0].group;
    plan.cleared = {};
    plan.reports.clear();
    return plan;
}

Field peers_for(const Venue& venue, const Job& job, const Frames& frames, const VideoFormat& output) {
    const VideoFormat& input = frames[0].format;
    Field field;
    if (!job.ffmpeg.empty()) {
        field.push_back(ffmpeg_filters("FFmpeg", venue, venue.ffmpeg, frames, job.ffmpeg));
    }
    if (!job.opencv.empty()) {
        field.push_back(opencv(frames, job.opencv));
    }
    const Step libyuv = job.scaling == "nearest" ? libyuv_conversion(*input.pixels, *output.pixels)
                        : job.scaling == "area" || job.scaling == "bilinear" ? libyuv_scaling(*input.pixels)
                                                                             : Step();
    for (const auto& [name, step] : {std::pair{"libyuv", libyuv}, {"zimg", zimg_step(input, output, job.scaling)}}) {
        if (step) {
            field.push_back(into_pool(name, frames, output, step));
        }
    }
    return field;
}

double time_of(const Venue& venue, const Contestant& contestant) {
    return median_rounds({contestant}, venue.rounds, venue.milliseconds)[0].wall_ms;
}

void time_peers(const Venue& venue, const Field& peers, SweepRow& row) {
    for (const Contestant& peer : peers) {
        try {
            if (const double time = time_of(venue, peer); row.peers == 0 || time < row.peers) {
                row.peer = peer.name;
                row.peers = time;
            }
        } catch (const std::exception& failure) {
            const std::string_view reason = failure.what();
            fmt::print(stderr, "{} cannot do {}: {}\n", peer.name, row.name, reason.substr(0, reason.find('\n')));
        }
    }
}

void time_ours(const Venue& venue, const std::shared_ptr<Device>& device, const Job& job, const Plan& plan,
               Frames frames, SweepRow& row) {
    for (Frame& frame : frames) {
        frame = device == venue.device() ? frame : device->pool().copy(frame);
    }
    row.own = time_of(venue, ours(device, frames, plan));
    if (plan.launches.empty()) {
        return;
    }
    row.floor = time_of(venue, device->works_in_place() ? copy_of(frames, plan.bytes_in(plan.touched))
                                                        : ours(device, frames, transfers_of(plan)));
    const auto* const written = plan.touched.begin() + first_output_plane;
    if (std::count(written, written + max_planes, true) == plan.output.pixels->plane_count() &&
        !testing::has(job.chain, "overlay")) {
        const Step step = library_step(plan.input, plan.output, job.chain,
                                       {fmt::format("device={}", device->description().index),
                                        job.chain.empty() ? "chroma=nearest" : "chroma=bilinear"});
        row.library = time_of(venue, into_pool("", frames, plan.output, step, device->pool()));
    }
}

using Groups = std::vector<std::pair<std::string, std::vector<Job>>>;

Groups jobs_for(const Setting& setting) {
    return {{"filters", filter_jobs(setting)},
            {"filters", laboratory_jobs(setting)},
            {"chains", chain_jobs(setting)},
            {"default chains", default_chain_jobs(setting)},
            {"formats", format_jobs(setting)}};
}

void check_coverage(const Venue& venue) {
    std::set<std::string> covered;
    const Setting smallest{venue, sweep_sizes[0], 10};
    for (const auto& [group, jobs] : jobs_for(smallest)) {
        for (const Job& job : jobs) {
            covered.insert(job.chain.substr(0, job.chain.find_first_of("=,")));
        }
    }
    for (const FilterType& type : catalogue()) {
        if (!covered.contains(type.name)) {
            throw std::runtime_error(fmt::format("the sweep has no job for {}", type.name));
        }
    }
}

/// A row for each device.
std::vector<SweepRow> time_job(const Setting& setting, const Job& job, const Frames& frames, SweepRow row) {
    const Venue& venue = setting.venue;
    const Recipe recipe{.chain = read_chain(job.chain),
                        .pixels = &pixel_format(job.to.empty() ? setting.format() : job.to),
                        .upsampling = job.chain.empty() ? ChromaUpsampling::nearest : ChromaUpsampling::bilinear};
    time_peers(venue, peers_for(venue, job, frames, make_plan(frames[0].format, recipe, {}).output), row);
    std::vector<SweepRow> rows;
    for (const std::shared_ptr<Device>& device : venue.devices) {
        SweepRow& own = rows.emplace_back(row);
        own.device = device->description().name;
        own.seed = venue.seed;
        time_ours(venue, device, job, make_plan(frames[0].format, recipe, device->target()), frames, own);
        fmt::print(stderr, "{} {}p{} {}: {:.3f} ms, library {:.3f}, floor {:.3f}, {} {:.3f}: {:.2f}x\n",
                   device->description().type, row.size.height, row.depth, row.name, own.own, own.library, own.floor,
                   row.peer, row.peers, own.gain());
    }
    return rows;
}

/// Adds the wanted rows that are missing.
void time_setting(const Setting& setting, std::vector<SweepRow>& rows, std::ostream& record) {
    const Venue& venue = setting.venue;
    const Frames usual = venue.frames(setting.size, setting.format());
    for (const auto& [group, jobs] : jobs_for(setting)) {
        for (const Job& job : jobs) {
            const auto is_same = [&](const SweepRow& it) {
                return it.name == job.name && it.size == setting.size && it.depth == setting.depth &&
                       it.device == venue.device()->description().name;
            };
            if (!venue.wants(group + " " + job.name) || std::ranges::any_of(rows, is_same)) {
                continue;
            }
            const bool is_usual = job.from.empty() || job.from == setting.format();
            const Frames frames = is_usual ? usual : venue.frames(setting.size, job.from);
            for (const SweepRow& row : time_job(setting, job, frames, {group, job.name, setting.size, setting.depth})) {
                record << nlohmann::json(rows.emplace_back(row)) << '\n';
            }
            record.flush();
        }
    }
}

/// A line of JSON for each.
std::vector<SweepRow> rows_in(const std::string& record) {
    std::vector<SweepRow> rows;
    std::ifstream file(record);
    for (std::string line; std::getline(file, line);) {
        rows.push_back(nlohmann::json::parse(line));
    }
    return rows;
}

}  // namespace

std::vector<Setting> settings_of(const Venue& venue) {
    std::vector<Setting> settings;
    for (const Size size : sweep_sizes) {
        for (const int depth : {8, 10}) {
            if (std::regex_search(fmt::format("{}p{}", size.height, depth), std::regex(venue.sizes))) {
                settings.push_back({venue, size, depth});
            }
        }
    }
    return settings;
}

void measure_sweep(const Venue& venue) {
    check_coverage(venue);
    std::vector<SweepRow> rows = rows_in(venue.record);
    if (!rows.empty() && rows[0].seed != venue.seed) {
        throw std::runtime_error(
            fmt::format("{} has the rows of seed {}; name another file", venue.record, rows[0].seed));
    }
    std::ofstream record(venue.record, std::ios::app);
    if (!record && !venue.record.empty()) {
        throw std::runtime_error(fmt::format("cannot write {}", venue.record));
    }
    for (const Setting& setting : settings_of(venue)) {
        time_setting(setting, rows, record);
    }
    std::map<std::string, std::vector<SweepRow>> by_device;
    for (const SweepRow& row : rows) {
        by_device[row.device].push_back(row);
    }
    for (const auto& [device, own] : by_device) {
        fmt::print("\nOn {}:\n", device);
        report_sweep(own);
    }
}

}  // namespace vidweir::benchmark
