#pragma once

#include "service/http/site.hpp"

namespace vidweir {

/// The media type of a response.
std::string type_of(ForPicture::Form form);

/// Calls `respond` once, with the stream's next picture or with why there is none.
void await_still(const boost::asio::any_io_executor& executor, Stream& stream, std::function<void(Response)> respond);

/// Writes the body of an endless response, until the viewer leaves or stalls, the stream goes, or `pass` says no.
void send_video(Line line, const ForPicture& wanted, std::function<bool()> pass);

}  // namespace vidweir
