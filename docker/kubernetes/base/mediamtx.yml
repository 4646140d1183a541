rtspTransports: [tcp]
rtmp: false
srt: false
# Add the address by which browsers reach the service's UDP port.
webrtcAdditionalHosts: []
# The passwords come from the environment.
authInternalUsers:
  - { user: vidweir, permissions: [{ action: publish }] }
  - { user: viewer, permissions: [{ action: read }] }
paths:
  all_others:
