apiVersion: v1
kind: Service
metadata:
  name: vidweir
spec:
  # Each pod is reached by its own name, such as vidweir-0.vidweir.
  clusterIP: None
  selector: { app.kubernetes.io/name: vidweir }
  ports: [{ name: http, port: 8080 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: vidweir
spec:
  # The number of shards. Change it here, and not with kubectl scale, since it is copied to SHARDS below.
  replicas: 3
  serviceName: vidweir
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app.kubernetes.io/name: vidweir }
  template:
    metadata:
      labels: { app.kubernetes.io/name: vidweir }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: vidweir
          image: vidweir:0.1.0
          args: [serve, /config/config.json, --shard, $(SHARD)/$(SHARDS)]
          env:
            - name: SHARD
              valueFrom: { fieldRef: { fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']" } }
            - { name: SHARDS, value: "0" }
          envFrom: [{ secretRef: { name: vidweir } }]
          ports: [{ name: http, containerPort: 8080 }]
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, failureThreshold: 90 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5 }
          readinessProbe: { httpGet: { path: /readyz, port: http }, timeoutSeconds: 5 }
          resources:
            requests: { cpu: "2", memory: 1Gi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /config, readOnly: true }
            - { name: store, mountPath: /cache, subPath: cache }
            - { name: store, mountPath: /data, subPath: data }
      volumes:
        - { name: config, configMap: { name: vidweir } }
  # For the kernel cache and recordings.
  volumeClaimTemplates:
    - metadata: { name: store }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 10Gi } }
