#pragma once

#include <functional>
#include <string>
#include <vector>

namespace vidweir::testing {

/// One of our parsers, for the property tests and for libFuzzer.
struct Parser {
    std::string name;
    /// Texts that it accepts.
    std::vector<std::string> samples;
    /// Whether it accepts the text. Throws if it neither does so soundly nor refuses with a reason.
    std::function<bool(const std::string&)> accepts;
};

/// None of them connects to anything, whatever it is given.
const std::vector<Parser>& parsers();

/// Names, signs and awkward numbers that mean something to them.
std::vector<std::string> parser_words();

}  // namespace vidweir::testing
