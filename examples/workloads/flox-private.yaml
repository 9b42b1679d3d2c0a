# A pod from a private FloxHub environment. Name your own, and store a token for it first:
#   flox auth token | kubectl create secret generic floxhub --from-file=floxhub-token=/dev/stdin
apiVersion: apps/v1
kind: Deployment
metadata:
  name: private-app
spec:
  replicas: 1
  selector:
    matchLabels: {app: private-app}
  template:
    metadata:
      labels: {app: private-app}
      annotations:
        flox.dev/environment: your-org/your-app
    spec:
      runtimeClassName: flox
      containers:
        - name: app
          image: flox/empty:1.0.0
          command: [your-app]
          volumeMounts:
            - {name: floxhub, mountPath: /var/run/secrets/flox.dev, readOnly: true}
      volumes:
        - name: floxhub
          secret: {secretName: floxhub}
