# Pods that only take up room. Scale them up and watch Karpenter or Cluster Autoscaler add nodes:
#   kubectl apply -f scale-up.yaml
#   kubectl scale deployment scale-up --replicas 10 && kubectl get nodes --watch
apiVersion: apps/v1
kind: Deployment
metadata:
  name: scale-up
spec:
  replicas: 0
  selector:
    matchLabels: {app: scale-up}
  template:
    metadata:
      labels: {app: scale-up}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - name: pause
          image: registry.k8s.io/pause:3.10
          resources:
            requests: {cpu: "1"}
