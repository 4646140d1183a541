#include "pipeline/filters/colour.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>

#include "pipeline/filters/assets.hpp"

namespace vidweir {

std::optional<Colour> colour_named(std::string_view text) {
    // As in CSS.
    static const std::map<std::string, std::string> names{
        {"black", "000000"},  {"white", "ffffff"}, {"gray", "808080"},    {"grey", "808080"},   {"silver", "c0c0c0"},
        {"red", "ff0000"},    {"green", "008000"}, {"lime", "00ff00"},    {"blue", "0000ff"},   {"navy", "000080"},
        {"yellow", "ffff00"}, {"cyan", "00ffff"},  {"magenta", "ff00ff"}, {"orange", "ffa500"}, {"purple", "800080"},
        {"pink", "ffc0cb"},   {"brown", "a52a2a"}, {"teal", "008080"},    {"none", "00000000"}};
    const size_t at = text.find('@');
    const std::optional<double> opacity = at == std::string_view::npos ? 1 : number_in(text.substr(at + 1));
    std::string digits = boost::to_lower_copy(std::string(text.substr(0, at)));
    digits = names.contains(digits) ? names.at(digits)
                                    : digits.substr(digits.starts_with("0x")  ? 2
                                                    : digits.starts_with('#') ? 1
                                                                              : 0);
    digits += digits.size() == 6 ? "ff" : "";
    uint32_t bytes = 0;
    const char* end = digits.data() + digits.size();
    if (digits.size() != 8 || std::from_chars(digits.data(), end, bytes, 16).ptr != end || !opacity || opacity < 0 ||
        opacity > 1) {
        return std::nullopt;
    }
    const auto part = [&](unsigned shift) { return (bytes >> shift & 255U) / 255.0; };
    return Colour{part(24), part(16), part(8), part(0) * *opacity};
}

Palette::Palette(const Picture& picture) {
    // BT.2408's white for graphics. The brightest that HDR has would dazzle.
    const double white = picture.transfer == Transfer::pq ? 0.58 : picture.transfer == Transfer::hlg ? 0.75 : 1;
    const LumaWeights weights = luma_weights(picture.family == Family::yuv ? picture.matrix : Matrix::bt709);
    const double red = white * weights.red;
    const double green = white * weights.green();
    const double blue = white * weights.blue;
    const double u = 1 / (2 - 2 * weights.blue);
    const double v = 1 / (2 - 2 * weights.red);
    rows_ = {
        {red, green, blue}, {-red * u, -green * u, (white - blue) * u}, {(white - red) * v, -green * v, -blue * v}};
    if (picture.family == Family::rgb) {
        rows_ = {{white, 0, 0}, {0, white, 0}, {0, 0, white}};
    }
    rows_.resize(picture.colours.size());
    rows_.push_back({0, 0, 0, 1});
}

void allow_colour(Picture& picture, bool is_needed) {
    if (is_needed && picture.family == Family::gray) {
        picture.become_yuv(picture.matrix, ChromaUpsampling::bilinear);
    }
}

void through_rgb(Picture& picture, const std::function<std::array<Signal, 3>(const std::vector<Signal>&)>& change) {
    const Family family = picture.family;
    picture.become_rgb(ChromaUpsampling::bilinear);
    picture.become_rgb(change({picture.colours[0].signal, picture.colours[1].signal, picture.colours[2].signal}));
    if (family == Family::yuv) {
        picture.become_yuv(picture.matrix, ChromaUpsampling::bilinear);
    }
}

}  // namespace vidweir
