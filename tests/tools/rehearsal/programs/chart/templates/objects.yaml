apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-controller
spec:
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
    spec:
      tolerations: [{key: CriticalAddonsOnly, operator: Exists}]
      containers:
        - name: main
          image: registry.example/widgets
          resources:
            requests: {cpu: {{ .Values.cpu | quote }}}
---
apiVersion: example.com/v1
kind: Widget
metadata:
  name: {{ .Release.Name }}
size: {{ .Values.size | default 1 }}
