#include "pipeline/live/no_signal.hpp"

#include "pipeline/stream/converter.hpp"

namespace vidweir {
namespace {

constexpr std::array<std::string_view, 7> lettering{
    "#   #  ###      #### ###  ###  #   #  ###  #    ", "##  # #   #    #      #  #   # ##  # #   # #    ",
    "##  # #   #    #      #  #     ##  # #   # #    ", "# # # #   #     ###   #  # ### # # # ##### #    ",
    "#  ## #   #        #  #  #   # #  ## #   # #    ", "#  ## #   #        #  #  #   # #  ## #   # #    ",
    "#   #  ###     ####  ###  ###  #   # #   # #####",
};

}  // namespace

Frame no_signal_picture(const std::shared_ptr<Device>& device, const VideoFormat& format) {
    constexpr uint8_t ground = 32;
    constexpr uint8_t ink = 200;
    const Frame grey = device->pool().frame(untagged_format(pixel_format("gray"), format.size));
    const auto [width, height] = format.size;
    const Size text{count_of(lettering[0]), count_of(lettering)};
    const int dot = std::max(1, std::min(width / (3 * text.width), height / (3 * text.height)));
    for (int y = 0; y < height; ++y) {
        const int row = divide_down(y - (height - dot * text.height) / 2, dot);
        for (int x = 0; x < width; ++x) {
            const int column = divide_down(x - (width - dot * text.width) / 2, dot);
            const bool in_text = row >= 0 && row < text.height && column >= 0 && column < text.width;
            grey.planes[0].row(y)[x] = in_text && lettering.at(row)[column] == '#' ? ink : ground;
        }
    }
    return Converter(device, pinned_to({}, format), grey.format).submit(grey).collect();
}

}  // namespace vidweir
