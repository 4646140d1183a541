// libFuzzer's entry points, for the parser that VIDWEIR_PARSER names. scripts/fuzz builds and runs them.

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "tests/fuzz/parsers.hpp"

namespace {

const vidweir::testing::Parser* chosen = nullptr;

}  // namespace

/// Writes the samples to `corpus/` and the words to `words`.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {  // NOLINT(readability-identifier-naming)
    using namespace vidweir::testing;
    spdlog::set_level(spdlog::level::off);
    const char* name = std::getenv("VIDWEIR_PARSER");
    const auto found = std::ranges::find(parsers(), name != nullptr ? name : "", &Parser::name);
    if (found == parsers().end()) {
        throw std::invalid_argument("VIDWEIR_PARSER names no parser");
    }
    chosen = &*found;
    std::filesystem::create_directory("corpus");
    for (size_t index = 0; index < chosen->samples.size(); ++index) {
        std::ofstream(fmt::format("corpus/sample{}", index)) << chosen->samples[index];
    }
    std::ofstream words("words");
    for (const std::string& word : parser_words()) {
        words << fmt::format("\"\\x{:02x}\"\n", fmt::join(std::vector<uint8_t>(word.begin(), word.end()), "\\x"));
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t count) {  // NOLINT(readability-identifier-naming)
    chosen->accepts({bytes, count});
    return 0;
}
