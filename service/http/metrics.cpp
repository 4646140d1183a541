#include "service/http/metrics.hpp"

#include <prometheus/text_serializer.h>

namespace vidweir {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricType;
using Labels = std::vector<ClientMetric::Label>;

class Families {
public:
    void count(const std::string& name, const std::string& help, Labels labels, int64_t value) {
        add(name + "_total", help, MetricType::Counter, std::move(labels)).counter.value = static_cast<double>(value);
    }

    void gauge(const std::string& name, const std::string& help, Labels labels, double value) {
        add(name, help, MetricType::Gauge, std::move(labels)).gauge.value = value;
    }

    ClientMetric& add(const std::string& name, const std::string& help, MetricType type, Labels labels) {
        auto family = std::ranges::find(families_, "vidweir_" + name, &prometheus::MetricFamily::name);
        if (family == families_.end()) {
            family = families_.insert(family, {"vidweir_" + name, help, type, {}});
        }
        ClientMetric& metric = family->metric.emplace_back();
        metric.label = std::move(labels);
        return metric;
    }

    [[nodiscard]] std::string text() const { return prometheus::TextSerializer().Serialize(families_); }

private:
    std::vector<prometheus::MetricFamily> families_;
};

void add_stream(Families& families, const Stream& stream, bool is_overloaded) {
    const Labels own{{"stream", stream.name()}};
    const auto with = [&](const char* label, std::string_view value) {
        return Labels{own[0], {label, std::string(value)}};
    };
    const Tally& tally = stream.tally();
    families.count("frames_in", "Frames from the camera.", own, tally.frames_in);
    families.count("frames_out", "Frames that were filtered and passed on.", own, tally.frames_out);
    families.count("frames_dropped", "Frames that there was no time for.", own, tally.frames_dropped);
    families.count("frames_unchanged", "Frames left out since they equal the one before.", own, tally.frames_unchanged);
    families.count("frames_filled", "Repeated and no-signal pictures.", own, tally.frames_filled);
    families.count("frames_damaged", "Frames that were not shown because of damage.", own, tally.frames_damaged);
    families.count("reconnects", "Times that the camera came back.", own, tally.reconnects);
    families.gauge("overloaded", "1 while the stream lacks CPU.", own, is_overloaded ? 1 : 0);
    const State now = stream.condition().state;
    for (const State state : {State::connecting, State::running, State::reconnecting, State::ended, State::failed}) {
        families.gauge("stream_state", "1 for the state that the stream is in.", with("state", name_of(state)),
                       state == now ? 1 : 0);
    }
    for (const ViewKind kind : view_kinds) {
        families.gauge("viewers", "Those who watch over HTTP.", with("codec", name_of(kind)),
                       stream.viewer_count(kind));
    }
    for (size_t step = 0; step < step_names.size(); ++step) {
        families
            .add("stage_seconds", "What a frame spends in each stage.", MetricType::Histogram,
                 with("stage", step_names.at(step)))
            .histogram = tally.step_seconds[step].Collect().histogram;
    }
    for (const Stream::OutputStatus& output : stream.status().outputs) {
        const Labels labels = with("output", output.id);
        families.gauge("output_up", "1 while the output is being written.", labels,
                       output.sink.state == "running" ? 1 : 0);
        families.count("output_frames_written", "Frames that the output took.", labels, output.sink.frames_written);
        families.count("output_frames_dropped", "Frames that the output lost.", labels, output.sink.frames_dropped);
        families.count("output_bytes", "Coded bytes that the output took.", labels, output.sink.bytes);
    }
}

}  // namespace

std::string metrics_of(const Controlled& controlled) {
    const Fleet::View view = controlled.fleet.view();
    Families families;
    families.gauge("streams", "Streams in this process.", {}, static_cast<double>(view.streams.size()));
    for (const auto& stream : view.streams) {
        add_stream(families, *stream, controlled.governor.is_overloaded(*stream));
    }
    return families.text();
}

}  // namespace vidweir
