# The one address for viewers, whichever shard runs a stream.
apiVersion: v1
kind: Service
metadata:
  name: mediamtx
spec:
  selector: { app.kubernetes.io/name: mediamtx }
  ports:
    - { name: rtsp, port: 8554 }
    - { name: hls, port: 8888 }
    - { name: webrtc, port: 8889 }
    - { name: webrtc-media, port: 8189, protocol: UDP }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mediamtx
spec:
  # Two would each hold only some of the streams.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { app.kubernetes.io/name: mediamtx }
  template:
    metadata:
      labels: { app.kubernetes.io/name: mediamtx }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: mediamtx
          image: bluenviron/mediamtx:1.17.1
          args: [/config/mediamtx.yml]
          env:
            - name: MTX_AUTHINTERNALUSERS_0_PASS
              valueFrom: { secretKeyRef: { name: vidweir, key: RELAY_PUBLISH_PASSWORD } }
            - name: MTX_AUTHINTERNALUSERS_1_PASS
              valueFrom: { secretKeyRef: { name: vidweir, key: RELAY_VIEW_PASSWORD } }
          readinessProbe: { tcpSocket: { port: 8554 } }
          livenessProbe: { tcpSocket: { port: 8554 } }
          resources:
            requests: { cpu: 500m, memory: 256Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /config, readOnly: true }
      volumes:
        - { name: config, configMap: { name: mediamtx } }
