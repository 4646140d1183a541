apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [vidweir.yaml, mediamtx.yaml]

# Each has a hash in its name, so a change restarts the pods that use it.
configMapGenerator:
  - { name: vidweir, files: [config.json] }
  - { name: mediamtx, files: [mediamtx.yml] }
# Every variable in secrets.env reaches the configuration. Nothing starts until the first four have values.
secretGenerator:
  - { name: vidweir, envs: [secrets.env] }

replacements:
  - source: { kind: StatefulSet, name: vidweir, fieldPath: spec.replicas }
    targets:
      - select: { kind: StatefulSet, name: vidweir }
        fieldPaths: ["spec.template.spec.containers.[name=vidweir].env.[name=SHARDS].value"]
