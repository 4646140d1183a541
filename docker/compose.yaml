# vidweir, with MediaMTX for viewers. Set VIDWEIR_INPUT in the shell or in a file .env beside this one.
name: vidweir
services:
  vidweir:
    image: vidweir
    pull_policy: build
    build: { context: .., dockerfile: docker/Dockerfile }
    environment:
      VIDWEIR_INPUT: ${VIDWEIR_INPUT:-}
      VIDWEIR_USER: ${VIDWEIR_USER:-}
      VIDWEIR_PASSWORD: ${VIDWEIR_PASSWORD:-}
      VIDWEIR_FILTERS: ${VIDWEIR_FILTERS:-}
      VIDWEIR_TOKEN: ${VIDWEIR_TOKEN:-}
      VIDWEIR_OUTPUT: ${VIDWEIR_OUTPUT:-}
      VIDWEIR_OUTPUT_RELAY: rtsp://mediamtx:8554/main
    ports: ["127.0.0.1:8080:8080"]
    volumes: [cache:/cache, data:/data]
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped
    depends_on: [mediamtx]

  mediamtx:
    image: bluenviron/mediamtx:1.17.1
    ports: ["127.0.0.1:8554:8554", "127.0.0.1:8889:8889", "127.0.0.1:8189:8189/udp"]
    volumes: [./mediamtx.yml:/mediamtx.yml:ro]
    user: "10001:10001"
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped

volumes:
  cache:
  data:
