{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "tocsin.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (dict) .Values.serviceMonitor.labels (include "tocsin.labels" . | fromYaml) | toYaml | nindent 4 }}
spec:
  {{- /* Only the headless Service, or the alerts' sums would count the API's pods twice. */}}
  selector:
    matchLabels: {{- include "tocsin.selector" . | nindent 6 }}
      app.kubernetes.io/component: headless
  endpoints:
    - port: http
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
{{- end }}
