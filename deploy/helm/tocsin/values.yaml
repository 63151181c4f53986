# Built from docker/Dockerfile, and pushed to a registry of your own.
image:
  repository: tocsin
  # The chart's appVersion, if empty.
  tag: ''
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

kafka:
  # HOST:PORT, with an IPv6 address in brackets. TLS and SASL go in `settings` and `secrets`.
  brokers: ['kafka:9092']

# Any other variables of docs/configuration.md, such as `TOCSIN_PARTITIONS: 64`. Secrets are refused here.
settings: {}

# Variables that come from Secrets, which you create. Add others in the same form.
secrets:
  TOCSIN_ADMIN_KEY: { name: tocsin, key: admin-key }
  TOCSIN_CLUSTER_SECRET: { name: tocsin, key: cluster-secret }

# The rest of this section counts only if the region has a name.
region:
  name: ''
  # The URL of each other region, by its name.
  peers: {}
  # A duration, such as 30s. Tocsin's default, if empty.
  timeout: ''
  secret: { name: tocsin, key: region-secret }

# These four are for the main StatefulSet, which runs every role that is not separate.
replicas: 3
# Allow each worker 1.5 GiB, one core, and part of a second.
workers: 1
resources:
  requests: { cpu: 1, memory: 2Gi }
  limits: { memory: 2Gi }
persistence:
  # Without it, each new pod restores its partitions from Kafka.
  enabled: true
  size: 50Gi
  # The cluster's default, if empty.
  storageClass: ''

# A role that is enabled here gets pods of its own.
separate:
  api:
    enabled: false
    replicas: 2
    workers: 1
    resources:
      requests: { cpu: 500m, memory: 1536Mi }
      limits: { memory: 1536Mi }
  dispatcher:
    enabled: false
    replicas: 2
    workers: 1
    resources:
      requests: { cpu: 500m, memory: 1536Mi }
      limits: { memory: 1536Mi }
  audit:
    enabled: false
    replicas: 2
    workers: 1
    resources:
      requests: { cpu: 500m, memory: 1536Mi }
      limits: { memory: 1536Mi }
    persistence: { enabled: true, size: 50Gi, storageClass: '' }

# The port of every pod.
port: 8080

# The Service for the API. It also serves the probes and /metrics, which need no key.
service:
  type: ClusterIP
  port: 8080
  annotations: {}

# For how long a new pod must be ready before the next one is replaced.
minReadySeconds: 10
# For how long a stopping pod goes on as before, until the Service has dropped it.
preStopSeconds: 5
# How long its work may then take to finish. The grace period follows from these two.
drainTimeoutSeconds: 20

# One budget for each workload.
disruptionBudget:
  enabled: true
  maxUnavailable: 1

# What to do with a pod that would make the spread uneven: ScheduleAnyway, DoNotSchedule or Ignore.
spread:
  hosts: ScheduleAnyway
  zones: ScheduleAnyway

# Standbys are kept in other zones. This is the pod's label that names its zone, where the cluster
# sets one, such as topology.kubernetes.io/zone. If empty, each node counts as a zone.
zoneLabel: ''

# Both need the Prometheus Operator. The labels are for its selectors.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
alerts:
  enabled: false
  labels: {}

serviceAccount:
  create: true
  # If empty: the name of the chart's other objects, or `default` if none is created.
  name: ''
  annotations: {}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }

# For files that settings name, such as certificates.
extraVolumes: []
extraVolumeMounts: []

podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ''
