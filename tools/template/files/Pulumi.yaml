name: eks-platform
description: A production Amazon EKS platform from one stack file
runtime: python
