#include "pipeline/filters/cube_file.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "pipeline/filters/assets.hpp"
#include "pipeline/graph/memory.hpp"
#include "pipeline/support/error.hpp"
#include "pipeline/support/text_file.hpp"

namespace vidweir {
namespace {

template <size_t count>
std::array<double, count> numbers_in(std::string_view text) {
    std::array<double, count> numbers{};
    for (double& number : numbers) {
        const std::optional<double> read = number_in(next_word(text));
        if (!read || std::abs(*read) > 1e6 || (&number == &numbers.back() && !text.empty())) {
            throw UsageError("this line needs {} number{}, each within a million of 0", count, count == 1 ? "" : "s");
        }
        number = *read;
    }
    return numbers;
}

class Reader {
public:
    explicit Reader(CubeFile& file) : file_(file) {}

    void take(std::string_view line) {
        line = line.substr(0, line.find('#'));
        std::string_view rest = line;
        const std::string_view word = next_word(rest);
        if (word.empty()) {
            return;
        }
        if (std::isalpha(static_cast<unsigned char>(word[0])) != 0 && entries_.empty()) {
            return take_keyword(word, rest);
        }
        if (entries_.size() == expected()) {
            throw expected() == 0
                ? UsageError("LUT_3D_SIZE or LUT_1D_SIZE must come before the table")
                : UsageError("the table has more than the {} entries that its size calls for", expected());
        }
        if (entries_.empty()) {
            check_domains();
        }
        const auto [red, green, blue] = numbers_in<3>(line);
        entries_.push_back({static_cast<float>(red), static_cast<float>(green), static_cast<float>(blue), 0});
    }

    void finish() {
        if (entries_.size() < expected() || entries_.empty()) {
            throw expected() == 0
                ? UsageError("the file has no LUT_3D_SIZE or LUT_1D_SIZE; give a .cube file")
                : UsageError("the table ends after {} of its {} entries", entries_.size(), expected());
        }
        std::vector<float> values;
        for (size_t colour = 0; colour < 3; ++colour) {
            std::transform(entries_.begin(), entries_.begin() + file_.curves.size, std::back_inserter(values),
                           [&](const auto& entry) { return entry.at(colour); });
            file_.curve_values.at(colour) = cells_of(std::exchange(values, {}));
        }
        std::for_each(entries_.begin() + file_.curves.size, entries_.end(),
                      [&](const auto& entry) { values.append_range(entry); });
        file_.cube_values = cells_of(values);
    }

private:
    [[nodiscard]] size_t expected() const {
        const size_t side = file_.cube.size;
        return file_.curves.size + side * side * side;
    }

    void check_domains() const {
        const auto rises = [](double least, double most) { return most - least > 1e-6; };
        for (const CubeFile::Table& table : {file_.curves, file_.cube}) {
            if (!std::ranges::equal(table.least, table.most, rises)) {
                throw UsageError("the domain given above this line must end higher than it starts");
            }
        }
    }

    void take_keyword(std::string_view word, std::string_view rest) {
        CubeFile::Table& table = word.starts_with("LUT_1D") ? file_.curves : file_.cube;
        if (word == "LUT_1D_SIZE" || word == "LUT_3D_SIZE") {
            const double size = numbers_in<1>(rest)[0];
            const int largest = word == "LUT_1D_SIZE" ? 65536 : 129;
            if (size < 2 || size > largest || size != std::floor(size)) {
                throw UsageError("{} must be a whole number from 2 to {}", word, largest);
            }
            table.size = static_cast<int>(size);
        } else if (word == "LUT_1D_INPUT_RANGE" || word == "LUT_3D_INPUT_RANGE") {
            table.least.fill(numbers_in<2>(rest)[0]);
            table.most.fill(numbers_in<2>(rest)[1]);
        } else if (word == "DOMAIN_MIN") {
            file_.curves.least = file_.cube.least = numbers_in<3>(rest);
        } else if (word == "DOMAIN_MAX") {
            file_.curves.most = file_.cube.most = numbers_in<3>(rest);
        } else if (word == "LUT_IN_VIDEO_RANGE" || word == "LUT_OUT_VIDEO_RANGE") {
            (word == "LUT_IN_VIDEO_RANGE" ? file_.takes_video_range : file_.gives_video_range) = true;
        } else if (word != "TITLE") {
            throw UsageError("{} is not a keyword of .cube files", shown(word));
        }
    }

    CubeFile& file_;
    std::vector<std::array<float, 4>> entries_;
};

}  // namespace

std::shared_ptr<const Asset> CubeFile::read(const std::string& path) {
    auto file = std::make_shared<CubeFile>();
    Reader reader(*file);
    int lines = 0;
    std::string text = read_text_file(path, 128);
    // Text that is copied from a web page has no-break spaces.
    boost::replace_all(text, "\u00A0", " ");
    for_each_line(path, text, [&](std::string_view line) {
        ++lines;
        reader.take(line);
    });
    at_place(fmt::format("{}:{}", path, std::max(1, lines)), [&] { reader.finish(); });
    return file;
}

}  // namespace vidweir
