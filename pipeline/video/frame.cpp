#include "pipeline/video/frame.hpp"

#include <cstring>

namespace vidweir {

void copy_plane(const Plane& from, const Plane& to, Size bytes) {
    for (int y = 0; y < bytes.height; ++y) {
        std::memcpy(to.row(y), from.row(y), bytes.width);
    }
}

}  // namespace vidweir
