#include "pipeline/filters/caption.hpp"

#include <boost/algorithm/string.hpp>
#include <cmath>

#include "pipeline/filters/font.hpp"

namespace vidweir {
namespace {

/// Calls `action` with each position within `area` that is on the bitmap, and the index of its pixel.
template <class Action>
void for_each_in(const Rectangle& area, Size bitmap, const Action& action) {
    for (int y = std::max(0, area.y); y < std::min(bitmap.height, area.y + area.size.height); ++y) {
        for (int x = std::max(0, area.x); x < std::min(bitmap.width, area.x + area.size.width); ++x) {
            action(x - area.x, y - area.y, y * bitmap.width + x);
        }
    }
}

void lay_over(std::array<uint8_t, 4>& pixel, const Colour& colour, double share) {
    const double cover = colour.alpha * share;
    const double under = pixel[3] / 255.0 * (1 - cover);
    const auto mixed = [&](double own, uint8_t other) {
        return static_cast<uint8_t>(std::lrint((255 * own * cover + other * under) / (cover + under)));
    };
    if (cover > 0) {
        pixel = {mixed(colour.red, pixel[0]), mixed(colour.green, pixel[1]), mixed(colour.blue, pixel[2]),
                 static_cast<uint8_t>(std::lrint(255 * (cover + under)))};
    }
}

}  // namespace

Caption::Caption(Filter filter, int letter_size, Size room, double leaning)
    : filter_(std::move(filter)), letter_size_(letter_size), margin_(divide_up(letter_size, 5)), leaning_(leaning) {
    const bool ticks = !filter_.text("clock").empty();
    for (int month = 0; month < (ticks ? 12 : 1); ++month) {
        const std::time_t now = std::time(nullptr);
        std::tm time{};
        localtime_r(&now, &time);
        time.tm_mon = month;
        time.tm_wday = month % 7;
        time.tm_sec = time.tm_min = time.tm_mday = time.tm_hour = 22;
        Size whole{0, 2 * margin_};
        for (const std::string& text : lines_at(time)) {
            const Size line = whole.height < room.height ? filter_.loaded<Font>().set(text, letter_size_).size : Size{};
            whole = {std::max(whole.width, line.width), whole.height + line.height};
        }
        // In some fonts digits differ in width.
        whole.width += 2 * margin_ + (ticks ? letter_size_ : 0);
        size_ = {std::clamp(whole.width, size_.width, room.width), std::min(whole.height, room.height)};
    }
}

std::vector<std::string> Caption::lines_at(const std::tm& time) const {
    std::string text = filter_.text("text");
    std::array<char, 512> clock{};
    if (const size_t length = std::strftime(clock.data(), clock.size(), filter_.text("clock").c_str(), &time);
        length > 0) {
        const bool touches = !text.empty() && text.back() != ' ' && text.back() != '\n' && clock[0] != ' ';
        text.append(touches ? " " : "").append(clock.data(), length);
    }
    std::vector<std::string> lines;
    boost::split(lines, text, boost::is_any_of("\n"));
    return lines;
}

std::shared_ptr<const Bitmap> Caption::now() {
    if (const std::time_t second = std::time(nullptr); std::exchange(second_, second) != second) {
        std::tm time{};
        if (std::vector<std::string> lines = lines_at(*localtime_r(&second, &time)); lines != lines_) {
            lines_ = std::move(lines);
            bitmap_ = draw();
        }
    }
    return bitmap_;
}

std::shared_ptr<const Bitmap> Caption::draw() const {
    std::vector<Font::Line> lines;
    Size whole{0, margin_};
    for (size_t index = 0; index < lines_.size() && whole.height < size_.height; ++index) {
        const Size line = lines.emplace_back(filter_.loaded<Font>().set(lines_[index], letter_size_)).size;
        whole = {std::max(whole.width, line.width), whole.height + line.height};
    }
    const auto left_for = [&](int width) {
        return static_cast<int>(leaning_ * std::max(0, size_.width - 2 * margin_ - width));
    };
    auto bitmap = std::make_shared<Bitmap>(size_);
    const Colour box = colour_named(filter_.text("box")).value();
    const Colour ink = colour_named(filter_.text("color")).value();
    const Rectangle behind{left_for(whole.width), 0, {whole.width > 0 ? whole.width + 2 * margin_ : 0, size_.height}};
    for_each_in(behind, size_, [&](int, int, int pixel) { lay_over(bitmap->pixels[pixel], box, 1); });
    int top = margin_;
    for (const Font::Line& line : lines) {
        for (const Font::Line::Mark& mark : line.marks) {
            const Font::Glyph& glyph = *mark.glyph;
            for_each_in({margin_ + left_for(line.size.width) + mark.x, top + mark.y, glyph.box.size}, size_,
                        [&](int x, int y, int pixel) {
                            lay_over(bitmap->pixels[pixel], ink, glyph.coverage[y * glyph.box.size.width + x] / 255.0);
                        });
        }
        top += line.size.height;
    }
    return bitmap;
}

}  // namespace vidweir
