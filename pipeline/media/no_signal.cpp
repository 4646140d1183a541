#include "pipeline/media/no_signal.hpp"

#include "pipeline/media/frames.hpp"
#include "pipeline/support/arithmetic.hpp"
#include "pipeline/video/frame_pool.hpp"

namespace vidweir {
namespace {

constexpr std::array<std::string_view, 7> lettering{
    "#   #  ###      #### ###  ###  #   #  ###  #    ", "##  # #   #    #      #  #   # ##  # #   # #    ",
    "##  # #   #    #      #  #     ##  # #   # #    ", "# # # #   #     ###   #  # ### # # # ##### #    ",
    "#  ## #   #        #  #  #   # #  ## #   # #    ", "#  ## #   #        #  #  #   # #  ## #   # #    ",
    "#   #  ###     ####  ###  ###  #   # #   # #####",
};

}  // namespace

Frame no_signal_picture(const VideoFormat& format) {
    constexpr uint8_t ground = 32;
    const uint8_t ink = format.transfer == Transfer::sdr ? 200 : 140;
    const FramePool pool;
    const Frame grey = pool.frame(untagged_format(pixel_format("rgb24"), format.size));
    const auto [width, height] = format.size;
    const Size text{count_of(lettering[0]), count_of(lettering)};
    const int dot = std::max(1, std::min(width / (3 * text.width), height / (3 * text.height)));
    for (int y = 0; y < height; ++y) {
        const int row = divide_down(y - (height - dot * text.height) / 2, dot);
        for (int x = 0; x < width; ++x) {
            const int column = divide_down(x - (width - dot * text.width) / 2, dot);
            const bool in_text = row >= 0 && row < text.height && column >= 0 && column < text.width;
            std::fill_n(grey.planes[0].row(y) + ptrdiff_t{3} * x, 3,
                        in_text && lettering.at(row)[column] == '#' ? ink : ground);
        }
    }
    Frame picture = pool.frame(format);
    Repacker().repack(*view_of(grey), *view_of(picture), format);
    return picture;
}

}  // namespace vidweir
