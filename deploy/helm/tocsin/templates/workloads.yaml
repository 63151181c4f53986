{{- range $workload := include "tocsin.workloads" . | fromYaml }}
{{- $context := dict "root" $ "workload" $workload }}
---
apiVersion: apps/v1
kind: {{ hasKey $workload "persistence" | ternary "StatefulSet" "Deployment" }}
metadata:
  name: {{ $workload.name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "tocsin.labels" $ | nindent 4 }}
spec:
  replicas: {{ $workload.replicas }}
  minReadySeconds: {{ $.Values.minReadySeconds }}
  selector:
    matchLabels: {{- include "tocsin.workloadSelector" $context | nindent 6 }}
  template: {{- include "tocsin.pod" $context | nindent 4 }}
  {{- with $workload.persistence }}
  serviceName: {{ include "tocsin.name" $ }}-headless
  {{- /* Pods start together and share a restore. An update still replaces one at a time. */}}
  podManagementPolicy: Parallel
  {{- if .enabled }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ .size | quote }}
  {{- end }}
  {{- else }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  {{- end }}
{{- end }}
