#pragma once

#include <map>
#include <string>
#include <vector>

namespace vidweir {

/// The body of a stage's loop, as values that are each assigned once. Equal expressions become one value, and a value
/// is written just before its first use, which keeps few registers busy.
class Listing {
public:
    using Value = int;

    /// Each `{}` in `pattern` stands for the next operand.
    Value add(const std::string& pattern, const std::vector<Value>& operands = {}, std::string_view type = "Lanes");

    /// Has a value written ahead of the next statement, in the order of these keys. Sums over the same rows then
    /// advance side by side, and each row is read once and let go.
    void hasten(Value value, std::pair<int, int> key) { hastened_.emplace(key, value); }

    void statement(const std::string& pattern, const std::vector<Value>& operands);

    [[nodiscard]] const std::string& text() const { return text_; }

private:
    struct Definition {
        std::string expression;
        std::vector<Value> operands;
        std::string_view type;
        bool written = false;
    };

    void write(Value value);

    std::vector<Definition> definitions_;
    std::map<std::string, Value> by_expression_;
    std::multimap<std::pair<int, int>, Value> hastened_;
    std::string text_;
};

}  // namespace vidweir
