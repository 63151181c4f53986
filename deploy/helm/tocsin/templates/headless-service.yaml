apiVersion: v1
kind: Service
metadata:
  name: {{ include "tocsin.name" . }}-headless
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "tocsin.labels" . | nindent 4 }}
    app.kubernetes.io/component: headless
spec:
  clusterIP: None
  {{- /* It lists every pod of every role, also one that is restoring. */}}
  publishNotReadyAddresses: true
  selector: {{- include "tocsin.selector" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.port }}
      targetPort: http
