#include <atomic>

#include "pipeline/filters/caption.hpp"
#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/font.hpp"
#include "pipeline/filters/stamp.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

std::atomic<BitmapReader>& bitmap_reader() {
    static std::atomic<BitmapReader> reader = +[](const std::string& path) -> std::shared_ptr<const Asset> {
        throw UsageError("'{}' cannot be read, since this program decodes no pictures", path);
    };
    return reader;
}

/// From 0 for the left or the top to 1 for the right or the bottom.
Point anchor_of(const Filter& filter) {
    const std::string anchor = filter.text("anchor");
    return anchor == "center" ? Point{0.5, 0.5}
                              : Point{anchor.ends_with("right") ? 1.0 : 0.0, anchor.starts_with("bottom") ? 1.0 : 0.0};
}

/// `margin` is a part of the bitmap that lies outside the distance that the filter gives.
void place(Picture& picture, const Filter& filter, Size size, int margin,
           const std::function<std::shared_ptr<const Bitmap>()>& latest) {
    const auto start = [&](double anchor, int room, int distance) {
        const int inwards = anchor == 0.5 ? distance : distance - margin;
        return static_cast<int>(anchor * room) + (anchor == 1 ? -inwards : inwards);
    };
    const Point anchor = anchor_of(filter);
    stamp(picture, start(anchor.x, picture.size().width - stamped_width(picture, size.width), filter.integer("x")),
          start(anchor.y, picture.size().height - size.height, filter.integer("y")),
          filter.values.value("opacity", 1.0), latest);
}

void text(Picture& picture, const Filter& filter) {
    const Size size = picture.size();
    const int letter_size = filter.values.value("size", std::max(12, size.height / 27));
    const Size room{
        static_cast<int>(std::min<double>(size.width * picture.pixel_shape(), max_frame_side)) + letter_size,
        size.height + letter_size};
    const auto caption = std::make_shared<Caption>(filter, letter_size, room, anchor_of(filter).x);
    allow_colour(picture,
                 !colour_named(filter.text("color"))->is_grey() || !colour_named(filter.text("box"))->is_grey());
    place(picture, filter, caption->size(), caption->margin(), [caption] { return caption->now(); });
}

void check_text(const Filter& filter) {
    constexpr size_t longest = 4096;
    if (filter.text("text").size() > longest || filter.text("clock").size() > 100) {
        throw UsageError("the text can have at most {} bytes, and the clock 100", longest);
    }
}

void overlay(Picture& picture, const Filter& filter) {
    const auto bitmap = std::static_pointer_cast<const Bitmap>(filter.asset);
    allow_colour(picture, true);
    place(picture, filter, bitmap->size, 0, [bitmap] { return std::shared_ptr(bitmap); });
}

std::vector<Parameter> placed(Parameter what, int distance, const std::vector<Parameter>& others) {
    const auto offset = [&](const char* name, const char* summary) {
        return Parameter::integer(name, summary, distance, -max_frame_side, max_frame_side, Parameter::Change::live);
    };
    std::vector<Parameter> all{std::move(what), offset("x", "Pixels in from the anchor's side"),
                               offset("y", "Pixels in from its top or bottom")};
    all.append_range(others);
    all.push_back(Parameter::choice("anchor", "What x and y count from",
                                    {"top-left", "top-right", "bottom-left", "bottom-right", "center"})
                      .changing(Parameter::Change::live));
    return all;
}

}  // namespace

void read_bitmaps_with(BitmapReader reader) {
    bitmap_reader() = reader;
}

std::vector<FilterType> mark_filters() {
    using enum Parameter::Kind;
    constexpr auto live = Parameter::Change::live;
    return {
        {.name = "text",
         .summary = "Burns in text and a clock",
         .parameters = placed(
             Parameter::text("text", "UTF-8, drawn as it is given", "").changing(live), 12,
             {Parameter::integer("size", "Of the letters, in pixels; without it, a 27th of the picture's height", {}, 4,
                                 1000, live)
                  .also({"fontsize"}),
              Parameter::of_kind(colour, "color", "Of the letters", "white").changing(live).also({"fontcolor"}),
              Parameter::of_kind(colour, "box", "The colour behind them; true is black@0.6", "none")
                  .changing(live)
                  .also({"boxcolor"}),
              Parameter::of_kind(font, "font", "An installed family, such as 'DejaVu Serif:bold', or a file", "sans")
                  .changing(live)
                  .also({"fontfile"}),
              Parameter::text("clock", "A strftime pattern for the local time, which is drawn after the text", "")
                  .changing(live)}),
         .apply = vidweir::text,
         .example = "text=text='Door 2':clock='%F %T':box=true:size=40",
         .known_as = {"drawtext", "clock", "timestamp"},
         .check = check_text,
         .load = [](const Filter& filter) { return Font::named(filter.text("font")); }},
        {.name = "overlay",
         .summary = "Lays a picture with alpha, such as a logo, on the video",
         .parameters = placed(Parameter::of_kind(file, "file", "A PNG or another still").changing(live), 0,
                              {Parameter::number("opacity", "A factor on its alpha", 1, 0, 1)}),
         .apply = overlay,
         .example = "overlay=config/filters/logo.png:24:24:anchor=bottom-right",
         .known_as = {"movie", "logo", "watermark"},
         .load = [](const Filter& filter) { return bitmap_reader().load()(filter.text("file")); }},
    };
}

}  // namespace vidweir
