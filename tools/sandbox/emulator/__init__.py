"""The process that plays AWS: moto, mended where it differs from AWS, with an EKS of our own."""
