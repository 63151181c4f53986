apiVersion: v1
kind: Service
metadata:
  name: {{ include "tocsin.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "tocsin.labels" . | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "tocsin.selector" . | nindent 4 }}
    tocsin/api: 'true'
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: http
