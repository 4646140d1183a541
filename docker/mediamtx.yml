# There are no passwords, so add authInternalUsers before you publish a port beyond loopback.
rtspTransports: [tcp]
rtmp: false
hls: false
srt: false
# Only its own page may play a stream, and not every site that the viewer's browser has open.
webrtcAllowOrigins: []
# Where browsers reach the UDP port.
webrtcAdditionalHosts: [127.0.0.1]
paths:
  all_others:
