# With NVIDIA's container toolkit: docker compose -f compose.yaml -f compose.gpu.yaml up
services:
  vidweir:
    environment:
      VIDWEIR_DEVICE: gpu
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu, compute, utility, video] }]
