#pragma once

#include "pipeline/media/types.hpp"

namespace vidweir {

/// Makes an endless MP4 in memory, with a fragment for each picture, so that none waits for the next.
class FragmentWriter {
public:
    explicit FragmentWriter(const Track& video);
    ~FragmentWriter();
    FragmentWriter(const FragmentWriter&) = delete;
    FragmentWriter& operator=(const FragmentWriter&) = delete;

    /// The bytes that add a picture, after the file's header if it is the first. Time starts at 0, and a gap is closed
    /// up. Pictures must come in the order in which they are shown.
    std::string add(const Packet& packet, bool follows_gap);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace vidweir
