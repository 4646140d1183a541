#include "pipeline/filters/chain.hpp"

#include <doctest/doctest.h>

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/json_text.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

std::string mistake_in(const std::string& text) {
    try {
        read_chain(text);
    } catch (const UsageError& mistake) {
        return mistake.what();
    }
    return "accepted";
}

TEST_CASE("chain text takes names, positions, quotes and spaces") {
    const Chain named = read_chain("scale=width=1280:height=720:method=area,blur=sigma=1.5");
    for (const char* same :
         {"scale=1280:720:area,blur=1.5", " scale = 1280 : 720 : 'area' ,\r\n blur = \"+1.5\" , ",
          "scale=1280:method=ar\\ea:height=720.0,blur=15e-1",
          R"([{"type":"scale","width":1280,"height":720,"method":"area"}, /* soft */ {"type":"blur","sigma":1.5}])"}) {
        CHECK(read_chain(same) == named);
    }
    CHECK(read_chain("").empty());
}

TEST_CASE("JSON is read as its library reads it, with keys in their order") {
    for (const char* text : {"7", "null", "[]", "{}", R"([[],{},[[1,2.5],"a"],null,{"z":{"y":[{}]},"a":true}])",
                             R"({"b":1,"a":{"b":2,"":[]},"c":[{"b":3},{"b":4}],"d":null})"}) {
        CHECK(parse_json(text).dump() == text);
    }
}

TEST_CASE("ids and defaults are filled in, and the result reads back the same") {
    const Chain chain = read_chain("blur,blur=id=blur2:enabled=false,blur");
    CHECK(to_json(chain).dump() == R"([{"id":"blur","type":"blur","enabled":true,"sigma":1.0,"border":"reflect"},)"
                                   R"({"id":"blur2","type":"blur","enabled":false,"sigma":1.0,"border":"reflect"},)"
                                   R"({"id":"blur3","type":"blur","enabled":true,"sigma":1.0,"border":"reflect"}])");
    CHECK(read_chain(to_json(chain)) == chain);
    CHECK(read_chain(to_text(chain[0]))[0] == chain[0]);
}

TEST_CASE("a mistake in a chain is named, with its mend") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"blurr", "did you mean 'blur'?"},
        {"gblur=1", "did you mean 'blur'?"},
        {"eq=contrast=2", "did you mean 'adjust'?"},
        {"hflip", "did you mean 'flip'?"},
        {"format=rgb24", "--pix-fmt"},
        {"scale=w=4", "did you mean 'width'?"},
        {"blur=sgima=1", "did you mean 'sigma'?"},
        {"blur=1:warp", "did you mean 'wrap'?"},
        {"invert,blur=-1", "filters[1].sigma: -1 is not allowed; give a number from 0 to 500"},
        {"blur=nan", "'nan' is not allowed"},
        {"blur=1x", "'1x' is not allowed"},
        {"scale=1.5:2", "give a whole number"},
        {"scale=20000:2", "to 16384"},
        {"scale", "needs a width or a height"},
        {"scale=0:5", "a side of 0"},
        {"unsharp=amount=1:method=imagej", "below 1"},
        {"invert=1", "one too many"},
        {"blur=1:sigma=2", "twice"},
        {"blur='1", "never closed"},
        {"blur=id=a,invert=id=a", "used twice"},
        {R"([{"type":"blur","sigma":"1"}])", "filters[0].sigma"},
        {R"([{"type":"blur","sigma":1,"sigma":2}])", "appears twice"},
        {R"([{"sigma":1}])", "an object with a type"},
        {"[{", "not valid JSON"},
        {std::string(100000, '['), "nested more than"},
    };
    for (const auto& row : cases) {
        const std::string message = mistake_in(row.first);
        CHECK_MESSAGE(message.find(row.second) != std::string::npos, message);
    }
}

TEST_CASE("a chain holds 64 filters and no more") {
    std::string text = "invert";
    for (size_t count = 1; count < max_chain_length; ++count) {
        text += ",invert";
    }
    CHECK(read_chain(text).size() == 64);
    CHECK(mistake_in(text + ",invert") == "filters: a chain holds at most 64 filters; remove some");
}

TEST_CASE("every default in the catalogue is allowed") {
    for (const FilterType& type : catalogue()) {
        for (const Parameter& parameter : type.parameters) {
            CHECK((parameter.fallback.is_null() || parameter.checked(parameter.fallback, "") == parameter.fallback));
        }
    }
}

}  // namespace
}  // namespace vidweir
