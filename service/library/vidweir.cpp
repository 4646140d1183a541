// The C functions: they check what they are given, and let no exception out.

#include "service/library/vidweir.h"

#include <climits>
#include <cstring>

#include "service/library/frame_converter.hpp"

struct vidweir_converter : vidweir::FrameConverter {
    using FrameConverter::FrameConverter;
};

namespace vidweir {
namespace {

struct AllocatedFrame : vidweir_frame {
    Frame memory;
};

/// Not a string, so that noting a failure cannot fail.
std::array<char, 1024>& last_error() {
    thread_local std::array<char, 1024> text{};
    return text;
}

template <class Action>
int attempt(const Action& action) noexcept {
    const auto note = [](const char* text) { std::strncpy(last_error().data(), text, last_error().size() - 1); };
    try {
        action();
        return 0;
    } catch (const std::bad_alloc&) {
        note("out of memory; free some, or use a smaller picture");
    } catch (const std::exception& failure) {
        note(failure.what());
    }
    return -1;
}

/// What `make` returns, or null if it throws.
template <class Make>
auto attempt_to(const Make& make) noexcept {
    decltype(make()) result = nullptr;
    attempt([&] { result = make(); });
    return result;
}

template <class Thing>
Thing* given(Thing* pointer, const char* name) {
    if (pointer == nullptr) {
        throw UsageError("{} is NULL", name);
    }
    return pointer;
}

Plane checked_plane(uint8_t* top, ptrdiff_t stride, Size bytes) {
    if (top == nullptr) {
        throw UsageError("it is NULL");
    }
    if (bytes.height > 1 && (stride < -INT_MAX || stride > INT_MAX || std::abs(stride) < bytes.width)) {
        throw UsageError("a stride of {} is not allowed; its rows have {} bytes", stride, bytes.width);
    }
    return {top, bytes.height > 1 ? stride : bytes.width};
}

Frame checked_frame(const vidweir_frame* theirs, const VideoFormat& format, const char* name) {
    given(theirs, name);
    Frame frame{format};
    for (int plane = 0; plane < format.pixels->plane_count(); ++plane) {
        try {
            frame.planes.at(plane) =
                checked_plane(theirs->planes[plane], theirs->strides[plane], frame.plane_bytes(plane));
        } catch (const UsageError& mistake) {
            throw UsageError("{}, plane {} of {}: {}", name, plane, format.pixels->name, mistake.what());
        }
    }
    return frame;
}

template <class Action>
int with_frames(vidweir_converter* converter, const vidweir_frame* input, const vidweir_frame* output,
                const Action& action) {
    return attempt([&] {
        const Plan& plan = given(converter, "converter")->plan();
        const Frame from = checked_frame(input, plan.input, "input");
        const Frame to = checked_frame(output, plan.output, "output");
        if (from.planes[0].data == to.planes[0].data && plan.unchanged[0] != PlaneView{}) {
            throw UsageError("the output is in the input's memory; give it its own");
        }
        std::invoke(action, *converter, from, to);
    });
}

/// What lies outside the frame is cut off.
Rectangle clipped(const vidweir_rectangle& damage, Size frame) {
    if (damage.width < 0 || damage.height < 0) {
        throw UsageError("a rectangle of {}x{} is not allowed; its sides cannot be negative", damage.width,
                         damage.height);
    }
    const auto inside = [](int64_t position, int side) {
        return static_cast<int>(std::clamp<int64_t>(position, 0, side));
    };
    const int x = inside(damage.x, frame.width);
    const int y = inside(damage.y, frame.height);
    return {x,
            y,
            {inside(int64_t{damage.x} + damage.width, frame.width) - x,
             inside(int64_t{damage.y} + damage.height, frame.height) - y}};
}

vidweir_frame* allocate(vidweir_converter* converter, VideoFormat Plan::* side) {
    return attempt_to([&] {
        auto frame = std::make_unique<AllocatedFrame>();
        frame->memory = given(converter, "converter")->pool().separate().frame(converter->plan().*side);
        std::ranges::transform(frame->memory.planes, std::begin(frame->planes), &Plane::data);
        std::ranges::transform(frame->memory.planes, std::begin(frame->strides), &Plane::stride);
        return frame.release();
    });
}

}  // namespace
}  // namespace vidweir

using namespace vidweir;

vidweir_converter* vidweir_open(const char* input_format, int input_width, int input_height, const char* output_format,
                                int output_width, int output_height, const char* filters, const char* const* options) {
    return attempt_to([&] {
        std::vector<std::string> listed;
        while (options != nullptr && options[listed.size()] != nullptr) {
            listed.emplace_back(options[listed.size()]);
        }
        const VideoFormat input =
            untagged_format(pixel_format(given(input_format, "input_format")), {input_width, input_height});
        const VideoFormat output =
            untagged_format(pixel_format(given(output_format, "output_format")), {output_width, output_height});
        return new vidweir_converter(read_settings(input, output, listed), filters != nullptr ? filters : "");
    });
}

void vidweir_close(vidweir_converter* converter) {
    delete converter;
}

int vidweir_convert(vidweir_converter* converter, const vidweir_frame* input, const vidweir_frame* output) {
    return with_frames(converter, input, output, &FrameConverter::convert);
}

int vidweir_convert_damage(vidweir_converter* converter, const vidweir_frame* input, const vidweir_frame* output,
                           const vidweir_rectangle* damage, size_t count) {
    return with_frames(converter, input, output, [&](FrameConverter& it, const Frame& from, const Frame& to) {
        std::vector<Rectangle> changes;
        for (const vidweir_rectangle& rectangle : std::span(count > 0 ? given(damage, "damage") : damage, count)) {
            changes.push_back(clipped(rectangle, from.format.size));
        }
        it.convert_damage(from, to, changes);
    });
}

int vidweir_submit(vidweir_converter* converter, const vidweir_frame* input, const vidweir_frame* output) {
    return with_frames(converter, input, output, &FrameConverter::submit);
}

int vidweir_collect(vidweir_converter* converter) {
    return attempt([&] { given(converter, "converter")->collect(); });
}

vidweir_frame* vidweir_allocate_input(vidweir_converter* converter) {
    return allocate(converter, &Plan::input);
}

vidweir_frame* vidweir_allocate_output(vidweir_converter* converter) {
    return allocate(converter, &Plan::output);
}

void vidweir_free_frame(vidweir_frame* frame) {
    delete static_cast<AllocatedFrame*>(frame);
}

int vidweir_set_filters(vidweir_converter* converter, const char* filters) {
    return attempt([&] { given(converter, "converter")->set_filters(filters != nullptr ? filters : ""); });
}

int vidweir_set_value(vidweir_converter* converter, const char* filter, const char* name, const char* value) {
    return attempt([&] {
        given(converter, "converter")->set_value(given(filter, "filter"), given(name, "name"), given(value, "value"));
    });
}

int vidweir_set_picture(vidweir_converter* converter, const char* name, const uint8_t* pixels, int width, int height,
                        ptrdiff_t stride) {
    return attempt([&] {
        check_frame_size({width, height});
        const Size bytes{4 * width, height};
        const Plane from =
            at_place("pixels", [&] { return checked_plane(const_cast<uint8_t*>(pixels), stride, bytes); });
        const auto picture = std::make_shared<Bitmap>(Size{width, height});
        copy_plane(from, {picture->pixels[0].data(), bytes.width}, bytes);
        given(converter, "converter")->set_picture(given(name, "name"), picture);
    });
}

const char* vidweir_results(vidweir_converter* converter) {
    return attempt_to([&] { return given(converter, "converter")->results().c_str(); });
}

const char* vidweir_error() {
    return last_error().data();
}
