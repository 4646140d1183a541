#include <cmath>

#include "pipeline/filters/automatic.hpp"
#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/colour.hpp"

namespace vidweir {
namespace {

constexpr std::string_view hdr_file = "filters/hdr.cl";
/// In cd/m², as BT.2408 has it. The snippets count light in these.
constexpr double white = 203;

using Primaries = std::array<std::array<double, 3>, 3>;
// From BT.2087 and BT.2407.
constexpr Primaries to_bt709{
    {{1.660491, -0.587641, -0.072850}, {-0.124550, 1.132900, -0.008350}, {-0.018151, -0.100579, 1.118730}}};
constexpr Primaries to_bt2020{
    {{0.627404, 0.329283, 0.043313}, {0.069097, 0.919541, 0.011362}, {0.016391, 0.088013, 0.895596}}};

std::vector<Signal> in_primaries(const Primaries& matrix, const std::array<Signal, 3>& light) {
    std::vector<Signal> mixed;
    for (const auto& row : matrix) {
        mixed.push_back(light[0] * row[0] + light[1] * row[1] + light[2] * row[2]);
    }
    return mixed;
}

double pq_of(double light) {
    const double power = std::pow(light / 10000, 0.1593017578125);
    return std::pow((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power), 78.84375);
}

void map_tones(Picture& picture, double peak) {
    const bool is_pq = picture.transfer == Transfer::pq;
    through_rgb(picture, [&](const std::vector<Signal>& rgb) {
        std::vector<Signal> arguments =
            in_primaries(to_bt709, call_for_three({hdr_file, is_pq ? "light_from_pq" : "light_from_hlg"}, rgb));
        const double brightest = pq_of(is_pq ? peak : 1000);
        arguments.push_back(rgb[0].live(brightest));
        arguments.push_back(rgb[0].live(pq_of(white) / brightest));
        picture.matrix = Matrix::bt709;
        return call_for_three({hdr_file, "tone_mapped"}, arguments);
    });
}

void tonemap(Picture& picture, const Filter& filter) {
    if (const std::string transfer = filter.text("transfer"); transfer != "tagged") {
        picture.transfer = transfer == "pq" ? Transfer::pq : Transfer::hlg;
    }
    change_transfer(picture, Transfer::sdr, filter.number("peak"));
}

}  // namespace

void change_transfer(Picture& picture, Transfer target, double peak) {
    if (picture.transfer != target && picture.transfer != Transfer::sdr) {
        map_tones(picture, peak);
    }
    // An output that began as HDR stays so, whatever it is given later.
    if (picture.transfer != target && target != Transfer::sdr) {
        through_rgb(picture, [&](const std::vector<Signal>& rgb) {
            picture.matrix = Matrix::bt2020;
            return call_for_three({hdr_file, target == Transfer::pq ? "pq_from_light" : "hlg_from_light"},
                                  in_primaries(to_bt2020, call_for_three({hdr_file, "light_from_sdr"}, rgb)));
        });
    }
    picture.transfer = target;
}

std::vector<FilterType> hdr_filters() {
    return {
        {.name = "tonemap",
         .summary = "Takes PQ or HLG in BT.2020 to BT.709, by BT.2390. An output that cannot be HDR gets it unasked",
         .parameters = {Parameter::number("peak", "The brightest that PQ video holds, in cd/m²; 203 becomes white",
                                          1000, 250, 10000),
                        Parameter::choice("transfer", "For video whose tags lie", {"tagged", "pq", "hlg"})},
         .apply = tonemap,
         .example = "tonemap=transfer=hlg",
         .known_as = {"libplacebo", "tonemap_opencl"}}};
}

}  // namespace vidweir
