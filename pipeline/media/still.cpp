#include "pipeline/media/still.hpp"

#include "pipeline/filters/assets.hpp"
#include "pipeline/media/frames.hpp"
#include "pipeline/media/input.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

Frame first_frame(const std::string& path) {
    // A playlist could lead to other files.
    const Options only_stills{
        {"format_whitelist",
         "image2,png_pipe,apng,jpeg_pipe,webp_pipe,gif,bmp_pipe,tiff_pipe,ppm_pipe,pgm_pipe,pam_pipe"}};
    try {
        return Input({.url = "file:" + path, .options = only_stills, .frames = 1}, {}, [] { return false; })
            .read()
            .value()
            .frame.value();
    } catch (const Error&) {
        throw UsageError("'{}' is not a picture that can be read; give a PNG, JPEG, WebP, GIF, BMP or TIFF file", path);
    }
}

std::shared_ptr<const Asset> decode_still(const std::string& path) {
    const Frame still = first_frame(path);
    const Size size = still.format.size;
    const Frame rgba = FramePool().frame(untagged_format(pixel_format("rgba"), size));
    Repacker().repack(*view_of(still), *view_of(rgba), still.format);

    const auto [transposes, flips_x, flips_y] = still.format.orientation;
    auto bitmap = std::make_shared<Bitmap>(still.format.upright_size());
    auto pixel = bitmap->pixels.begin();
    for (int y = 0; y < bitmap->size.height; ++y) {
        for (int x = 0; x < bitmap->size.width; ++x, ++pixel) {
            const int across = flips_x ? bitmap->size.width - 1 - x : x;
            const int down = flips_y ? bitmap->size.height - 1 - y : y;
            std::copy_n(rgba.planes[0].row(transposes ? across : down) + ptrdiff_t{4} * (transposes ? down : across), 4,
                        pixel->begin());
        }
    }
    return bitmap;
}

}  // namespace

std::shared_ptr<const Asset> read_still(const std::string& path) {
    return asset_from_file(path, decode_still);
}

}  // namespace vidweir
