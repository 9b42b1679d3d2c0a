"""Optional cluster software: storage, metrics, load balancers and GPUs."""
