#include "pipeline/plan/pixel_access.hpp"

#include <cmath>
#include <set>

#include "pipeline/filters/basics.hpp"

namespace vidweir {
namespace {

constexpr std::string_view coding_file = "filters/coding.cl";

Grid grid_of(const VideoFormat& format, int component, Axis axis) {
    const int spacing = format.pixels->is_chroma(component) ? along(format.pixels->subsampling, axis) : 1;
    return {spacing, spacing == 1 ? 0 : along({format.siting.x, format.siting.y}, axis)};
}

/// Float frames hold linear light, and whole-number frames hold it encoded.
void match_transfer(Picture& picture, const Plan& plan, ChromaUpsampling upsampling) {
    const bool from_linear = plan.input.pixels->is_float();
    if (from_linear != plan.output.pixels->is_float()) {
        if (picture.family == Family::yuv) {
            picture.become_rgb(upsampling);
        }
        for (Channel& channel : picture.colours) {
            channel.signal =
                call({coding_file, from_linear ? "srgb_from_linear" : "linear_from_srgb"}, {channel.signal});
        }
    }
}

/// Each component's code values, on the grid that the format has for it.
std::vector<Signal> code_values(Picture picture, const VideoFormat& format, ChromaUpsampling upsampling) {
    const PixelFormat& pixels = *format.pixels;
    if (pixels.family == Family::gray) {
        picture.become_grey(picture.luma());
    } else if (pixels.family == Family::rgb) {
        picture.become_rgb(upsampling);
    } else {
        picture.become_yuv(format.matrix, upsampling);
    }
    const Size size = picture.size();
    picture.colours.push_back(picture.alpha.value_or(Channel{picture.colours[0].signal.constant(1)}));

    std::vector<Signal> codes;
    for (int component = 0; component < count_of(pixels.components); ++component) {
        const Channel channel = regrid(picture.colours[component], grid_of(format, component, Axis::x),
                                       grid_of(format, component, Axis::y), size, upsampling);
        const Affine coding = coding_of(format, component);
        const Signal code = channel.signal * coding.gain + coding.offset;
        const Size padded = pixels.component_size(component, format.size);
        codes.push_back(padded == code.size() ? code : code.region(0, 0, padded));
    }
    return codes;
}

/// Goes back through crops and vertical flips, and notes in `view` which samples are left.
NodeId before_moves(const Graph& graph, NodeId id, PlaneView& view) {
    for (; graph[id].moves_along(); id = graph[id].inputs[0]) {
        const Node& node = graph[id];
        const Size source = graph[node.inputs[0]].size;
        const auto* shift = node.as<operation::Shift>();
        const auto* resample = node.as<operation::Resample>();
        if (shift != nullptr && shift->offset >= 0 &&
            shift->offset + along(node.size, shift->axis) <= along(source, shift->axis)) {
            (shift->axis == Axis::x ? view.x : view.y) += shift->offset;
        } else if (resample != nullptr && resample->axis == Axis::y && resample->resampler->advance() == -1 &&
                   resample->resampler->taps() == 1 && resample->resampler->first(0) == source.height - 1) {
            view.y = source.height - 1 - view.y;
            view.direction = -view.direction;
        } else {
            break;
        }
    }
    return id;
}

/// The input plane or the sheet that already holds exactly what an output plane should.
std::optional<PlaneView> unchanged_plane(const std::vector<Signal>& codes, int plane, const Plan& plan) {
    const PixelFormat& from = *plan.input.pixels;
    const PixelFormat& to = *plan.output.pixels;
    if (from.sample != to.sample || from.depth != to.depth || from.shift != to.shift ||
        (to.family == Family::rgb && to.plane_count() == 1 && &from != &to)) {
        return std::nullopt;
    }
    const Graph& graph = codes[0].graph();
    std::optional<PlaneView> source;
    for (int index = 0; index < count_of(codes); ++index) {
        const Component& wanted = to.components[index];
        if (wanted.plane != plane) {
            continue;
        }
        PlaneView view;
        const auto node = (codes[index] * std::ldexp(1.0, to.shift)).plain_node();
        const auto* load = node ? graph[before_moves(graph, *node, view)].as<operation::Load>() : nullptr;
        if (load == nullptr || load->sample != to.sample) {
            return std::nullopt;
        }
        view.plane = load->component.plane;
        view.x *= wanted.step * bytes_of(to.sample);
        if (load->component != Component{view.plane, wanted.step, wanted.index} || source.value_or(view) != view) {
            return std::nullopt;
        }
        source = view;
    }
    return source;
}

/// Whether a view is all of its plane or sheet.
bool is_whole(const PlaneView& view, int plane, const Graph& graph, const Plan& plan) {
    const Size size = view.plane < first_output_plane
                          ? plan.input.pixels->plane_bytes(view.plane, plan.input.size)
                          : Size{graph.sheet(view.plane).size.width * bytes_of(plan.output.pixels->sample),
                                 graph.sheet(view.plane).size.height};
    return view == PlaneView{view.plane} && size == plan.output.pixels->plane_bytes(plane, plan.output.size);
}

/// The bytes that an output plane repeats, if it holds only grey's chroma or an alpha of 1.
std::vector<uint8_t> constant_plane(const std::vector<Signal>& codes, int plane, const PixelFormat& pixels) {
    std::set<long> levels;
    for (int index = 0; index < count_of(codes); ++index) {
        if (pixels.components[index].plane == plane) {
            levels.insert(codes[index].is_constant() ? std::lround(codes[index].scaled().offset) : -1);
        }
    }
    if (plane == 0 || pixels.is_float() || levels.size() != 1 || *levels.begin() >> pixels.depth != 0) {
        return {};
    }
    const long level = *levels.begin() << pixels.shift;
    std::vector bytes{static_cast<uint8_t>(level), static_cast<uint8_t>(level >> 8)};
    bytes.resize(bytes_of(pixels.sample));
    return bytes;
}

/// Whether a routine that writes nothing but the sheet's own samples is all that touches it.
bool can_move_in(const Graph& graph, SheetId sheet) {
    for (NodeId id = 0; id < graph.size(); ++id) {
        const Node& node = graph[id];
        const auto uses = [&](NodeId it) { return std::ranges::contains(graph[it].sheets(), sheet); };
        const auto is_its_load = [&](NodeId it) { return graph[it].as<operation::Load>() != nullptr && uses(it); };
        const bool is_its_writer = node.is_routine() && node.sheets_written() == std::vector{sheet};
        if ((uses(id) && !is_its_load(id) && !is_its_writer) || std::ranges::any_of(node.inputs, is_its_load)) {
            return false;
        }
    }
    return graph.sheet(sheet).sample != Sample::single && !graph.sheet(sheet).home;
}

/// What a store, which truncates, must be given for the right code to come out.
Signal rounded(const Signal& code, const Plan& plan, bool unbounded) {
    if (plan.output.pixels->is_float()) {
        return code;
    }
    if (code.is_constant()) {
        return code + 0.5;
    }
    const Signal value = plan.input.pixels->depth > plan.output.pixels->depth
                             ? call(basics::dithered, {code, code.coordinate(Axis::x), code.coordinate(Axis::y)})
                             : code + 0.5;
    // Snippets and floats from a file can push values past what converts to an int.
    return unbounded ? call(basics::least, {value, value.constant(65536)}) : value;
}

void store_plane(const std::vector<Signal>& codes, int plane, const Plan& plan, bool unbounded) {
    const PixelFormat& pixels = *plan.output.pixels;
    int step = 0;
    std::optional<Signal> widest;
    for (int index = 0; index < count_of(codes); ++index) {
        if (pixels.components[index].plane == plane && pixels.components[index].step > step) {
            step = pixels.components[index].step;
            widest = codes[index];
        }
    }
    // A sample that no component claims is padding, which some readers take for alpha.
    std::vector<Signal> cell(step, widest.value().constant(255));
    for (int index = 0; index < count_of(codes); ++index) {
        const Component& component = pixels.components[index];
        if (component.plane == plane && component.step == step) {
            cell[component.index] = codes[index];
        } else if (component.plane == plane) {
            const Signal luma = codes[index].unscaled(std::identity{});
            cell[component.index] = luma.alternate_columns(0);
            cell[component.index + component.step] = luma.alternate_columns(1);
        }
    }
    std::vector<NodeId> inputs;
    inputs.reserve(cell.size());
    for (const Signal& code : cell) {
        inputs.push_back(rounded(code, plan, unbounded).node());
    }
    cell[0].graph().add(operation::Store{first_output_plane + plane, pixels.sample, pixels.depth, pixels.shift}, inputs,
                        cell[0].size());
}

}  // namespace

Picture load_picture(Graph& graph, const VideoFormat& format) {
    const PixelFormat& pixels = *format.pixels;
    Picture picture{pixels.family, format.matrix, {}, {}, format.pixel_aspect};
    picture.transfer = format.transfer;

    for (int index = 0; index < count_of(pixels.components); ++index) {
        graph.sheet(pixels.components[index].plane) = {pixels.component_size(index, format.size), pixels.sample};
        const Signal sample(
            graph, graph.add(operation::Load{pixels.components[index], pixels.sample, pixels.depth + pixels.shift}, {},
                             pixels.component_size(index, format.size)));
        const Affine coding = coding_of(format, index);
        const Channel channel{(sample / std::ldexp(1.0, pixels.shift) - coding.offset) / coding.gain,
                              grid_of(format, index, Axis::x), grid_of(format, index, Axis::y)};
        if (index < pixels.colour_count()) {
            picture.colours.push_back(channel);
        } else {
            picture.alpha = channel;
        }
    }
    return picture;
}

VideoFormat output_format(const Picture& picture, const VideoFormat& input, const Recipe& recipe) {
    const PixelFormat& pixels = recipe.pixels != nullptr ? *recipe.pixels : *input.pixels;
    Size size = picture.size();
    if (recipe.pad_to_even) {
        size = {round_up(size.width, pixels.subsampling.width), round_up(size.height, pixels.subsampling.height)};
    }
    VideoFormat format = untagged_format(pixels, size);
    format.pixel_aspect = picture.pixel_aspect;
    format.transfer = picture.transfer;
    const PixelFormat& from = *input.pixels;
    if (pixels.family == Family::yuv && from.family == Family::yuv && recipe.can_tag) {
        format.matrix = picture.transfer == input.transfer ? input.matrix : Matrix::bt709;
        // Asking for yuv420p in place of yuvj420p is how people ask for limited range.
        format.range = from.is_jpeg() ? Range::limited : input.range;
        format.siting = from.subsampling.width > 1 ? input.siting : format.siting;
    }
    format.matrix = recipe.matrix.value_or(format.matrix);
    format.siting = recipe.siting.value_or(format.siting);
    const bool always_full = pixels.is_jpeg() || pixels.family == Family::rgb;
    format.range = always_full ? Range::full : recipe.range.value_or(format.range);
    return format;
}

void store_picture(Picture picture, const Recipe& recipe, Plan& plan) {
    match_transfer(picture, plan, recipe.upsampling);
    const std::vector<Signal> codes = code_values(std::move(picture), plan.output, recipe.upsampling);
    const bool unbounded = plan.input.pixels->is_float() || codes[0].graph().calls_snippets();
    std::map<int, SheetId> made_whole;
    for (int plane = 0; plane < plan.output.pixels->plane_count(); ++plane) {
        // Whoever converts patches brings the output's memory, which kernels fill faster than a copy would.
        std::optional<PlaneView> source = unchanged_plane(codes, plane, plan);
        if (source && (recipe.converts_patches || source->plane >= first_output_plane) &&
            !is_whole(*source, plane, codes[0].graph(), plan)) {
            source.reset();
        }
        if (!recipe.converts_patches) {
            plan.constant.at(plane) = constant_plane(codes, plane, *plan.output.pixels);
        }
        const auto has_source = [&](const auto& entry) { return entry.second == source->plane; };
        if (source && source->plane < first_output_plane) {
            plan.unchanged.at(plane) = source;
        } else if (source && std::ranges::none_of(made_whole, has_source)) {
            made_whole[plane] = source->plane;
        } else if (plan.constant.at(plane).empty()) {
            store_plane(codes, plane, plan, unbounded);
        }
    }
    for (const auto& [plane, sheet] : made_whole) {
        if (can_move_in(codes[0].graph(), sheet)) {
            codes[0].graph().sheet(sheet).home = first_output_plane + plane;
        } else {
            store_plane(codes, plane, plan, unbounded);
        }
    }
}

}  // namespace vidweir
