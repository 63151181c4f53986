image:
  { repository: registry.example/tocsin, tag: '1', pullPolicy: Always, pullSecrets: [registry] }
kafka: { brokers: ['[fd00::1]:9092', 'SSL://kafka:9093'] }
settings: { TOCSIN_MAX_TIMERS: 1000000, TOCSIN_CREATE_TOPICS: true, TOCSIN_RETENTION: 48h }
secrets:
  TOCSIN_PREVIOUS_CLUSTER_SECRETS: { name: tocsin, key: previous-secrets }
region:
  name: east
  peers: { west: 'https://west.example', north: 'http://[fd00::2]:8080' }
  timeout: 30s
replicas: 2
workers: 2
persistence: { storageClass: fast }
separate:
  api: { enabled: true, replicas: 1 }
  dispatcher: { enabled: true, replicas: 1, workers: auto }
  audit: { enabled: true, replicas: 1, persistence: { enabled: false } }
port: 9090
service: { type: LoadBalancer, port: 80, annotations: { example.com/internal: 'true' } }
minReadySeconds: 30
preStopSeconds: 10
drainTimeoutSeconds: 30
disruptionBudget: { maxUnavailable: 25% }
spread: { hosts: DoNotSchedule, zones: DoNotSchedule }
zoneLabel: topology.kubernetes.io/zone
serviceMonitor: { enabled: true, interval: 15s, labels: { release: prometheus } }
alerts: { enabled: true, labels: { release: prometheus } }
serviceAccount: { name: timers, annotations: { example.com/role: timers } }
extraVolumes: [{ name: certificates, secret: { secretName: certificates } }]
extraVolumeMounts: [{ name: certificates, mountPath: /etc/certificates, readOnly: true }]
podLabels: { team: platform }
podAnnotations: { example.com/owner: platform }
nodeSelector: { kubernetes.io/os: linux }
tolerations: [{ key: dedicated, operator: Exists }]
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: [{ matchExpressions: [{ key: disk, operator: In, values: [ssd] }] }]
priorityClassName: system-cluster-critical
