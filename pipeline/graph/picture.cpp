#include "pipeline/graph/picture.hpp"

#include <cmath>

#include "pipeline/graph/windows.hpp"

namespace vidweir {
namespace {

Signal regrid_along(const Signal& signal, Axis axis, Grid from, Grid to, int length, ChromaUpsampling upsampling) {
    if (from == to) {
        return signal;
    }
    Placement placement{2L * to.spacing, to.site - from.site, 2L * from.spacing};
    Window window = to.spacing > from.spacing ? windows::area(placement.ratio()) : windows::bilinear(1);
    if (to.spacing < from.spacing && upsampling == ChromaUpsampling::nearest) {
        // Each chroma sample covers its own block of pixels, wherever it is sited.
        placement.start = 1 - from.spacing;
        window = windows::nearest(1);
    }
    return signal.resampled(
        axis, std::make_shared<Resampler>(divide_up(length, to.spacing), placement, window, Border::reflect));
}

std::vector<Channel> yuv_of(Picture picture, Matrix matrix, ChromaUpsampling upsampling) {
    picture.become_rgb(upsampling);
    const LumaWeights weights = luma_weights(matrix);
    const Signal red = picture.colours[0].signal;
    const Signal blue = picture.colours[2].signal;
    const Signal y = red * weights.red + picture.colours[1].signal * weights.green() + blue * weights.blue;
    return {{y}, {(blue - y) / (2 - 2 * weights.blue)}, {(red - y) / (2 - 2 * weights.red)}};
}

}  // namespace

Channel regrid(const Channel& channel, Grid x, Grid y, Size size, ChromaUpsampling upsampling) {
    const auto across = [&](const Signal& it) {
        return regrid_along(it, Axis::x, channel.x, x, size.width, upsampling);
    };
    const auto down = [&](const Signal& it) {
        return regrid_along(it, Axis::y, channel.y, y, size.height, upsampling);
    };
    // Columns cost more than rows to resample, so they are done where there are fewer rows.
    return {y.spacing < channel.y.spacing ? down(across(channel.signal)) : across(down(channel.signal)), x, y};
}

std::vector<Channel*> Picture::channels() {
    std::vector<Channel*> all;
    all.reserve(colours.size() + 1);
    for (Channel& colour : colours) {
        all.push_back(&colour);
    }
    if (alpha) {
        all.push_back(&*alpha);
    }
    return all;
}

Signal Picture::luma() const {
    return (family == Family::rgb ? yuv_of(*this, Matrix::bt709, {}) : colours)[0].signal;
}

void Picture::become_grey(const Signal& luma) {
    family = Family::gray;
    colours = {{luma}};
}

void Picture::become_rgb(ChromaUpsampling upsampling) {
    if (family == Family::gray) {
        const Channel grey{colours[0].signal.unscaled(std::identity{})};
        colours = {grey, grey, grey};
    } else if (family == Family::yuv) {
        const LumaWeights weights = luma_weights(matrix);
        const Signal y = colours[0].signal;
        const Signal red = y + regrid(colours[2], {}, {}, size(), upsampling).signal * (2 - 2 * weights.red);
        const Signal blue = y + regrid(colours[1], {}, {}, size(), upsampling).signal * (2 - 2 * weights.blue);
        colours = {{red}, {(y - red * weights.red - blue * weights.blue) / weights.green()}, {blue}};
    }
    family = Family::rgb;
}

void Picture::become_yuv(Matrix target, ChromaUpsampling upsampling) {
    if (family == Family::yuv && matrix == target) {
        return;
    }
    std::vector<Channel> converted = yuv_of(*this, target, upsampling);
    if (family == Family::yuv) {
        // The new chroma depends on the old chroma alone, so it stays on its grid and loses no detail.
        const Picture chroma{
            family, matrix, {{colours[1].signal.constant(0)}, {colours[1].signal}, {colours[2].signal}}};
        const std::vector<Channel> turned = yuv_of(chroma, target, upsampling);
        converted[1] = {turned[1].signal, colours[1].x, colours[1].y};
        converted[2] = {turned[2].signal, colours[2].x, colours[2].y};
    }
    colours = std::move(converted);
    family = Family::yuv;
    matrix = target;
}

}  // namespace vidweir
