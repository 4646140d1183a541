#include "pipeline/filters/assets.hpp"
#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/colour.hpp"
#include "pipeline/filters/custom_file.hpp"

namespace vidweir {
namespace {

/// `value` is the channel that the result replaces.
Signal argument(const std::string& name, Picture picture, const Signal& value, const Filter& filter) {
    static const std::map<std::string, std::pair<int, int>> neighbours{
        {"value", {0, 0}}, {"left", {-1, 0}}, {"right", {1, 0}}, {"above", {0, -1}}, {"below", {0, 1}}};
    static const std::map<std::string, size_t> colours{{"red", 0}, {"green", 1}, {"blue", 2}};
    if (const auto found = neighbours.find(name); found != neighbours.end()) {
        return value.at(found->second.first, found->second.second);
    }
    if (colours.contains(name)) {
        picture.become_rgb(ChromaUpsampling::bilinear);
        return picture.colours[colours.at(name)].signal;
    }
    if (name == "x" || name == "y") {
        return value.coordinate(name == "x" ? Axis::x : Axis::y);
    }
    if (name == "width" || name == "height") {
        return value.live(along(value.size(), name == "width" ? Axis::x : Axis::y));
    }
    if (name == "frame") {
        return call({"filters/basics.cl", "frame_number"}, value, {}, {.follows_time = true});
    }
    return name == "luma" ? picture.luma() : value.live(filter.number(name));
}

void custom(Picture& picture, const Filter& filter) {
    const auto& file = filter.loaded<CustomFile>();
    const Snippet snippet{file.path, file.function, file.source};
    const Picture before = picture;
    const auto arguments = [&](const Picture& colours, const Signal& value) {
        std::vector<Signal> all;
        all.reserve(file.arguments.size());
        for (const std::string& name : file.arguments) {
            all.push_back(argument(name, name == "luma" ? before : colours, value, filter));
        }
        return all;
    };
    if (file.gives_rgb) {
        return through_rgb(picture, [&](const std::vector<Signal>& rgb) {
            return call_for_three(snippet, arguments(picture, rgb[0]));
        });
    }
    for (Channel& channel : picture.tones()) {
        channel.signal = call(snippet, arguments(before, channel.signal));
    }
}

}  // namespace

std::vector<FilterType> custom_filters() {
    return {{.name = "custom",
             .summary = "Runs an OpenCL snippet of your own, fused like any other filter. It also takes the parameters "
                        "that its file declares",
             .parameters = {Parameter::of_kind(Parameter::Kind::source, "file", "The snippet")},
             .apply = custom,
             .example = "custom=config/filters/false-colour.cl",
             .known_as = {"program_opencl", "geq", "shader"},
             .load = [](const Filter& filter) { return asset_from_file(filter.text("file"), CustomFile::read); }}};
}

}  // namespace vidweir
