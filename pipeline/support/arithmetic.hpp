#pragma once

#include <concepts>
#include <type_traits>

namespace vidweir {

/// A value times `gain`, plus `offset`.
struct Affine {
    double gain = 1;
    double offset = 0;
};

/// Division that rounds towards minus infinity; `divisor` is positive.
template <std::integral Integer>
constexpr Integer divide_down(Integer value, std::type_identity_t<Integer> divisor) {
    return value / divisor - (value % divisor < 0 ? 1 : 0);
}

template <std::integral Integer>
constexpr Integer divide_up(Integer value, std::type_identity_t<Integer> divisor) {
    return divide_down<Integer>(value + divisor - 1, divisor);
}

template <std::integral Integer>
constexpr Integer round_up(Integer value, std::type_identity_t<Integer> multiple) {
    return divide_up(value, multiple) * multiple;
}

template <class Container>
constexpr int count_of(const Container& container) {
    return static_cast<int>(container.size());
}

}  // namespace vidweir
