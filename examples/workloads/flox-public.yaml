# A pod from a public FloxHub environment. The image is an empty placeholder.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: echoip
spec:
  replicas: 1
  selector:
    matchLabels: {app: echoip}
  template:
    metadata:
      labels: {app: echoip}
      annotations:
        flox.dev/environment: flox/echoip
    spec:
      runtimeClassName: flox
      containers:
        - name: echoip
          image: flox/empty:1.0.0
          command: [echoip]
