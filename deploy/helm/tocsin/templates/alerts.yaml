{{- if .Values.alerts.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "tocsin.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (dict) .Values.alerts.labels (include "tocsin.labels" . | fromYaml) | toYaml | nindent 4 }}
{{- /* A copy of docker/prometheus/alerts.yaml, since a chart can read only its own files. */}}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
