#include "service/library/options.hpp"

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/support/names.hpp"

namespace vidweir {
namespace {

std::vector<Parameter> known_options() {
    const std::vector<std::string> matrices = matrix_choices();
    const std::vector<std::string> ranges{"limited", "full"};
    return {Parameter::text("device", ""),
            Parameter::choice("matrix", "", matrices),
            Parameter::choice("range", "", ranges),
            Parameter::choice("input_matrix", "", matrices),
            Parameter::choice("input_range", "", ranges),
            Parameter::choice("chroma", "", {"bilinear", "nearest"}),
            Parameter::choice("scale", "", parameter_of(filter_type("scale"), "method").choices)};
}

Json checked_options(const std::vector<std::string>& options) {
    const std::vector<Parameter> known = known_options();
    Json values = Json::object();
    for (const std::string& option : options) {
        const size_t equals = option.find('=');
        const std::string name = option.substr(0, equals);
        const auto parameter = std::ranges::find(known, name, &Parameter::name);
        if (parameter == known.end()) {
            throw UsageError("there is no option {}; {}", shown(name), suggest(name, names_of(known)));
        }
        if (equals == std::string::npos) {
            throw UsageError("{0}: this needs a value; write {0}=VALUE", name);
        }
        values[name] = parameter->checked(option.substr(equals + 1), name);
    }
    return values;
}

}  // namespace

ConverterSettings read_settings(const VideoFormat& input, const VideoFormat& output,
                                const std::vector<std::string>& options) {
    const Json values = checked_options(options);
    const bool is_nearest = values.value("chroma", "") == "nearest";
    return {
        retagged(input, matrix_named(values.value("input_matrix", "")), range_named(values.value("input_range", ""))),
        output.size,
        {.pixels = output.pixels,
         .matrix = matrix_named(values.value("matrix", "")),
         .range = range_named(values.value("range", "")),
         .upsampling = is_nearest ? ChromaUpsampling::nearest : ChromaUpsampling::bilinear,
         .converts_patches = true},
        values.value("scale", "bicubic"),
        values.value("device", "auto")};
}

}  // namespace vidweir
