#include "service/control/reports.hpp"

#include <cmath>

namespace vidweir {
namespace {

Json state_of(std::string_view state, const std::string& reason) {
    Json object{{"state", state}};
    if (!reason.empty()) {
        object["error"] = reason;
    }
    return object;
}

Json described(const std::optional<VideoFormat>& format) {
    return format
               ? Json{{"width", format->size.width}, {"height", format->size.height}, {"pix_fmt", format->pixels->name}}
               : Json();
}

double rounded(double value) {
    return std::round(value * 100) / 100;
}

}  // namespace

Json summary_of(const Stream& stream) {
    const Condition condition = stream.condition();
    const Stream::Status status = stream.status();
    Json summary{{"name", stream.name()}};
    summary.update(state_of(name_of(condition.state), condition.reason));
    summary.update({{"priority", status.priority},
                    {"input", described(status.input)},
                    {"decoder", status.decoder ? Json(*status.decoder) : Json()},
                    {"picture", described(status.picture)},
                    {"outputs", Json::array()}});
    for (const Stream::OutputStatus& output : status.outputs) {
        Json& own = summary["outputs"].emplace_back(Json{{"id", output.id}});
        own.update(state_of(output.sink.state, output.sink.reason));
        own.update({{"picture", described(output.format)},
                    {"encoder", output.encoder ? Json(*output.encoder) : Json()},
                    {"frames_written", output.sink.frames_written},
                    {"frames_dropped", output.sink.frames_dropped},
                    {"bytes", output.sink.bytes}});
    }
    return summary;
}

Json stats_of(const Stream& stream, bool is_overloaded) {
    const Tally& tally = stream.tally();
    Json stats = summary_of(stream);
    stats.update(
        {{"frames_in", tally.frames_in.load()},
         {"frames_out", tally.frames_out.load()},
         {"frames_dropped", tally.frames_dropped.load()},
         {"frames_unchanged", tally.frames_unchanged.load()},
         {"frames_filled", tally.frames_filled.load()},
         {"frames_damaged", tally.frames_damaged.load()},
         {"reconnects", tally.reconnects.load()},
         {"fps", rounded(tally.sent.per_second())},
         {"latency_ms",
          {{"p50", rounded(tally.latency_ms.percentile(0.5))}, {"p99", rounded(tally.latency_ms.percentile(0.99))}}},
         {"viewers", stream.viewer_count(ViewKind::jpeg) + stream.viewer_count(ViewKind::h264)},
         {"overloaded", is_overloaded},
         {"share", rounded(stream.share())}});
    return stats;
}

Json geometry_of(const Stream& stream) {
    Json stations = Json::array();
    const Chain chain = stream.settings().filters;
    for (const auto& [id, size, onwards] : stream.status().stations) {
        const auto [right, down, origin] = onwards.value_or(Mapping{});
        Json& station = stations.emplace_back(
            Json{{"id", id},
                 {"width", size.width},
                 {"height", size.height},
                 {"matrix", onwards ? Json{right.x, right.y, down.x, down.y, origin.x, origin.y} : Json()}});
        const auto filter = std::ranges::find(chain, id, &Filter::id);
        for (const Parameter& parameter :
             filter != chain.end() && filter->asset ? filter->asset->parameters : std::vector<Parameter>{}) {
            station["parameters"].push_back(parameter.describe());
        }
    }
    return stations;
}

Json result_event(const std::string& stream, int64_t picture, double seconds, const Finding& finding) {
    Json event{{"type", "result"}, {"stream", stream}};
    event.update(to_json(finding, picture, seconds));
    return event;
}

Json state_event(const std::string& stream, const Condition& condition) {
    Json event{{"type", "state"}, {"stream", stream}};
    event.update(state_of(name_of(condition.state), condition.reason));
    return event;
}

}  // namespace vidweir
