#pragma once

#include <boost/asio/steady_timer.hpp>

namespace vidweir {

/// Hands each new connection's socket to `take`, until the acceptor goes.
template <class Acceptor, class Take>
void keep_accepting(Acceptor& acceptor, boost::asio::steady_timer& pause, Take take) {
    acceptor.async_accept([&acceptor, &pause, take](boost::system::error_code failure, auto socket) {
        if (!failure) {
            take(std::move(socket));
            keep_accepting(acceptor, pause, take);
        } else if (failure != boost::asio::error::operation_aborted) {
            // Out of descriptors, most likely, which trying again at once would not mend.
            pause.expires_after(std::chrono::milliseconds(100));
            pause.async_wait([&acceptor, &pause, take](boost::system::error_code cancelled) {
                if (!cancelled) {
                    keep_accepting(acceptor, pause, take);
                }
            });
        }
    });
}

}  // namespace vidweir
