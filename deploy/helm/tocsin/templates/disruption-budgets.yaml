{{- if .Values.disruptionBudget.enabled }}
{{- range $workload := include "tocsin.workloads" . | fromYaml }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $workload.name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "tocsin.labels" $ | nindent 4 }}
spec:
  maxUnavailable: {{ $.Values.disruptionBudget.maxUnavailable }}
  selector:
    matchLabels: {{- include "tocsin.workloadSelector" (dict "root" $ "workload" $workload) | nindent 6 }}
{{- end }}
{{- end }}
