#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "pipeline/support/arithmetic.hpp"
#include "tests/fuzz/parsers.hpp"
#include "tests/support/guarded_frame.hpp"

namespace vidweir::testing {
namespace {

std::string mutated(std::string text, const Parser& parser, Random& random) {
    static const std::vector<std::string> words = parser_words();
    const auto any_of = [&](const std::vector<std::string>& list, int count) {
        return list.at(between(random, 0, count - 1));
    };
    // The numbers come first among the words.
    constexpr int numbers = 10;
    const size_t at = between(random, 0, count_of(text));
    const size_t digit = std::min(text.find_first_of("0123456789", at), text.size());
    switch (between(random, 0, 5)) {
        case 0:
            return text.erase(at, between(random, 1, 12));
        case 1:
            return text.replace(at, 1, 1, static_cast<char>(between(random, 0, 255)));
        case 2:
            return text.insert(at, any_of(words, between(random, 0, 1) == 0 ? 32 : count_of(words)));
        case 3:
            return text.insert(at, "," + any_of(parser.samples, count_of(parser.samples)));
        default:
            return text.replace(digit, text.find_first_not_of("0123456789.", digit) - digit, any_of(words, numbers));
    }
}

TEST_CASE("each parser takes a changed text soundly or refuses it with a reason") {
    for (const Parser& parser : parsers()) {
        Random random = seeded(parser.name);
        constexpr int rounds = 1500;
        int accepted = 0;
        for (int round = 0; round < rounds; ++round) {
            std::string text = parser.samples.at(round % parser.samples.size());
            const bool is_sample = round < count_of(parser.samples);
            for (int changes = is_sample ? 0 : between(random, 1, 3); changes > 0; --changes) {
                text = mutated(text, parser, random);
            }
            INFO(parser.name, ": ", nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace));
            bool accepts = false;
            REQUIRE_NOTHROW(accepts = parser.accepts(text));
            REQUIRE((accepts || !is_sample));
            accepted += accepts ? 1 : 0;
        }
        CHECK_MESSAGE((accepted > rounds / 50 && accepted < rounds), parser.name, " accepted ", accepted);
    }
}

}  // namespace
}  // namespace vidweir::testing
