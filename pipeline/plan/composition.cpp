#include "pipeline/plan/composition.hpp"

#include <cmath>

#include "pipeline/filters/automatic.hpp"
#include "pipeline/filters/geometry.hpp"
#include "pipeline/plan/pixel_access.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

/// Strips compute this many rows twice at each edge. Past it, a trip through memory is the cheaper.
constexpr int longest_reach = 48;

bool bypasses(const Chain& chain, std::string_view type) {
    return std::ranges::any_of(chain,
                               [&](const Filter& filter) { return filter.type->name == type && !filter.enabled; });
}

Picture upright_picture(Graph& graph, const VideoFormat& input, const Chain& chain) {
    Picture picture = load_picture(graph, input);
    if (input.is_interlaced && !bypasses(chain, "deinterlace")) {
        deinterlace(picture, Fields::progressive);
    }
    turn_picture(picture, input.orientation);
    picture.from_source = {};
    return picture;
}

/// Sets the picture's `from_reference`, by following the filters before this one with a camera of the reference size.
/// Returns the size that reaches the filter then.
Size relate_to_reference(Picture& picture, const VideoFormat& input, const Chain& chain, const Filter& filter) {
    const std::optional<Size> reference = filter.reference_size();
    picture.from_reference = {};
    if (!reference || reference == input.upright_size() || !filter.enabled) {
        return picture.size();
    }
    Graph graph;
    VideoFormat camera = input;
    camera.size = input.orientation.transposes ? Size{reference->height, reference->width} : *reference;
    Picture then = upright_picture(graph, camera, chain);
    for (const Filter* earlier = chain.data(); earlier != &filter; ++earlier) {
        if (earlier->enabled) {
            at_place("at the reference size, " + earlier->id, [&] { earlier->type->apply(then, *earlier); });
        }
    }
    picture.from_reference =
        then.from_source.inverse().then(Mapping::stretch(*reference, input.upright_size())).then(picture.from_source);

    const auto is_stretched = [&](Point corner) {
        const Point real = picture.from_reference(corner);
        const Point plain = Mapping::stretch(then.size(), picture.size())(corner);
        return std::hypot(real.x - plain.x, real.y - plain.y) < 0.5;
    };
    const bool keeps_shape = std::abs(1.0 * reference->width * input.upright_size().height /
                                          (1.0 * reference->height * input.upright_size().width) -
                                      1) < 0.01;
    if (picture.warps > 0 && (picture.is_warped_by_pixels || !keeps_shape || !is_stretched({}) ||
                              !is_stretched({1.0 * then.size().width, 1.0 * then.size().height}))) {
        throw UsageError(
            "the camera is no longer {}x{}, and this cannot be followed through the warp before it; put it "
            "first, or set it anew",
            reference->width, reference->height);
    }
    return then.size();
}

void apply_chain(Picture& picture, const Chain& chain, bool fused, Plan& plan) {
    std::vector<int> warps;
    bool is_first = true;
    for (const Filter& filter : chain) {
        const Size size = at_place(filter.id, [&] { return relate_to_reference(picture, plan.input, chain, filter); });
        plan.stations.push_back({filter.id, size, picture.from_reference.then(picture.from_source.inverse())});
        warps.push_back(picture.warps);
        if (!filter.enabled) {
            continue;
        }
        const std::vector<Channel*> channels = picture.channels();
        const auto too_far = [](const Channel* channel) { return channel->signal.reach() > longest_reach; };
        if (!std::exchange(is_first, false) && (!fused || std::ranges::any_of(channels, too_far))) {
            for (Channel* channel : channels) {
                channel->signal = channel->signal.across_passes();
            }
        }
        at_place(filter.id, [&] { filter.type->apply(picture, filter); });
        if (const std::optional<SheetId> sheet = std::exchange(picture.measured, std::nullopt)) {
            picture.graph().sheet(*sheet).is_reported = true;
            plan.reports.push_back({filter, *sheet});
        }
    }
    for (size_t index = 0; index < warps.size(); ++index) {
        std::optional<Mapping>& onwards = plan.stations[index].onwards;
        onwards = warps[index] == picture.warps ? std::optional(onwards->then(picture.from_source)) : std::nullopt;
    }
}

Transfer transfer_for(const Picture& picture, const VideoFormat& input, const Recipe& recipe) {
    const VideoFormat output = output_format(picture, input, recipe);
    const bool keeps_hdr = output.pixels->family == input.pixels->family && !output.pixels->is_float() &&
                           output.pixels->depth >= std::min(10, input.pixels->depth) &&
                           (output.pixels->family != Family::yuv || output.matrix == input.matrix);
    return recipe.transfer.value_or(keeps_hdr ? picture.transfer : Transfer::sdr);
}

}  // namespace

Picture compose(Graph& graph, const Recipe& recipe, bool fused, Plan& plan) {
    Picture picture = upright_picture(graph, plan.input, recipe.chain);
    apply_chain(picture, recipe.chain, fused, plan);

    if (!output_format(picture, plan.input, recipe).pixels->has_alpha()) {
        lay_on_backdrop(picture);
    }
    const double square_width = std::round(picture.size().width * picture.pixel_shape());
    if (recipe.square_pixels && square_width != picture.size().width) {
        scale_picture(picture,
                      {static_cast<int>(std::clamp<double>(square_width, 1, max_frame_side)), picture.size().height},
                      "bicubic");
        picture.pixel_aspect = {1, 1};
    }
    if (recipe.size && output_format(picture, plan.input, recipe).size != recipe.size) {
        fit_picture(picture, *recipe.size, recipe.pixel_aspect);
    }
    change_transfer(picture, transfer_for(picture, plan.input, recipe));
    return picture;
}

}  // namespace vidweir
